"""Keeping the embedded agents running beside a web server. They get a process, so pages stay quick."""

import asyncio
import logging
import multiprocessing
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from agents.owner_settings import read_alert_settings
from agents.pool import Pool, ctrl_c_masked, usable_processes
from agents.schedule import Schedule
from agents.submitting import open_inbox, uses_kafka
from shimai.environment import read_environment
from shimai.errors import FolderInUseError, ShimaiError
from shimai.folder import DataFolder
from shimai.processes import tune_memory
from streams.inbox import Inbox

if TYPE_CHECKING:
    from agents.following.source import Following

log = logging.getLogger("shimai.agents")

TAKE_OVER_SECONDS, RESPAWN_SECONDS, RESTART_SECONDS = 1, 2, 5


@contextmanager
def agents_in_background(folder: DataFolder, following: "Following | None" = None) -> Iterator[Inbox]:
    """Yields the inbox, and creates the folder if need be. With Kafka, workers do all but the following."""
    # A bad setting is refused here, where the user sees it.
    read_environment(Schedule)
    read_alert_settings()
    with closing(open_inbox(folder)) as inbox:
        if not uses_kafka():
            work = partial(keep_owning, folder, following)
        elif following:
            from agents.following.publishing import positions_in

            with positions_in(folder):  # a folder that is read-only or taken is refused here too
                work = partial(_keep_publishing, folder, following)
        else:
            yield inbox
            return
        # Nothing is sent on the pipe. It closes when this block ends, or this process dies.
        lifeline, held = multiprocessing.Pipe(duplex=False)
        keeper = threading.Thread(target=_keep_running, args=(work, lifeline), name="agents")
        keeper.start()
        try:
            yield inbox
        finally:
            held.close()
            keeper.join()


def _keep_running(work: Callable[[], Awaitable[None]], lifeline: Connection) -> None:
    with lifeline:
        while True:
            process = multiprocessing.get_context("spawn").Process(target=_run, args=(work, lifeline))
            with ctrl_c_masked():
                process.start()
            process.join()
            if lifeline.poll(RESPAWN_SECONDS):
                return


def _run(work: Callable[[], Awaitable[None]], lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A service manager signals the whole group, and the lifeline ends this. The pool would inherit SIG_IGN.
    signal.signal(signal.SIGTERM, lambda *_: None)
    tune_memory()
    from agents.flow import until_one_ends

    asyncio.run(until_one_ends(work(), asyncio.to_thread(lifeline.poll, None)))


async def _keep_publishing(folder: DataFolder, following: "Following") -> None:
    from agents.following.publishing import keep_publishing

    while True:
        try:
            with closing(open_inbox(folder)) as inbox:
                await keep_publishing(folder, following, inbox)
        except Exception as error:
            log.error(
                "Following stopped (%s), and restarts.", error, exc_info=not isinstance(error, ShimaiError)
            )
            await asyncio.sleep(RESTART_SECONDS)


async def keep_owning(folder: DataFolder, following: "Following | None" = None) -> None:
    """Runs until cancelled. While the folder has another owner, it waits to take over."""
    from agents.analyse_agent import warm_up
    from agents.loop import run_loop
    from agents.owner import Owner
    from agents.sources import InboxSource, merged

    told = ""
    while True:
        try:
            # One process more than a job takes, so that new articles never wait for it.
            with Owner.open(folder) as owner, Pool(max(usable_processes(), 2)) as pool:
                for _ in range(2):
                    pool.submit(warm_up, folder)
                source = InboxSource(folder).batches(follow=True)
                if following:
                    source = merged(source, following.batches(folder))
                await run_loop(owner, pool, source, read_environment(Schedule))
        except FolderInUseError as error:
            if str(error) != told:
                waiting = "Nothing is followed yet, and what" if following else "What"
                log.warning("%s is posted waits in the inbox: %s.", waiting, told := str(error))
            await asyncio.sleep(TAKE_OVER_SECONDS)
        except Exception as error:
            message = "The agents stopped (%s). What is posted waits in the inbox until they restart."
            log.error(message, error, exc_info=not isinstance(error, ShimaiError))
            await asyncio.sleep(RESTART_SECONDS)
