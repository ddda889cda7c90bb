"""The processes that do the CPU work, so that no event loop ever waits on it."""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from typing import Any, ParamSpec, Self, TypeVar

from shimai.processes import one_blas_thread, tune_memory

P = ParamSpec("P")
T = TypeVar("T")
# A task of the owner's. It yields jobs, which only read and may run anywhere, and is sent their results.
Work = Generator[Sequence[Callable[[], Any]], Any, None]

# Past this many, the one owner of the events is what limits speed.
MOST_PROCESSES = 8
# The owner's work cannot be shared out, so it should not wait for a core behind work that can.
GIVING_WAY = 10
LULL_POLL_SECONDS = 0.02


def advance(work: Work, results: Sequence[Any] | None) -> Sequence[Callable[[], Any]] | None:
    """Its next jobs, or None once it is done."""
    try:
        return work.send(results)
    except StopIteration:
        return None


def complete(work: Work) -> None:
    """With no pool."""
    results = None
    while (jobs := advance(work, results)) is not None:
        results = [job() for job in jobs]


def usable_processes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_PROCESSES)


class Pool:
    """Its processes are spawned, so they inherit no lock. They keep nothing, and die with this one.

    When one dies, every job in hand is run again, alone. So only a job that is itself the cause of death
    fails with BrokenProcessPool.
    """

    def __init__(self, processes: int) -> None:
        self.processes = processes
        self._in_hand: set[Future[Any]] = set()
        one_blas_thread()
        self._shared, self._spare = _Processes(processes), _Processes(1)
        self._one_at_a_time = ThreadPoolExecutor(1, "spare")

    def submit(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        call = partial(job, *args, **kwargs)
        result: Future[T] = _running_future()

        def relay(done: Future[T]) -> None:
            if isinstance(done.exception(), BrokenProcessPool) and not self._shared.is_closed:
                self.submit_alone(call).add_done_callback(partial(_copy_outcome, result))
            else:
                _copy_outcome(result, done)

        self._in_hand.add(result)
        result.add_done_callback(self._in_hand.discard)
        self._shared.submit(call).add_done_callback(relay)
        return result

    async def run(self, job: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.submit(job))

    async def lull(self, most_seconds: float) -> None:
        """Waits until a process has nothing to do, or for so long."""
        end = time.monotonic() + most_seconds
        while len(self._in_hand) >= self.processes and time.monotonic() < end:
            await asyncio.sleep(LULL_POLL_SECONDS)

    def renew(self) -> None:
        """Fresh processes, without what the others have gathered. Call it with no job in hand."""
        self._shared.close()
        self._shared = _Processes(self.processes)

    def submit_alone(self, job: Callable[[], T]) -> Future[T]:
        """In a spare process, where its death harms no other job."""
        result: Future[T] = _running_future()
        attempt = self._one_at_a_time.submit(lambda: self._spare.submit(job).result())
        attempt.add_done_callback(partial(_copy_outcome, result))
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nobody waits for the jobs that are left."""
        self._shared.close()
        self._spare.close()
        self._one_at_a_time.shutdown()


class _Processes:
    """An executor that starts at the first job, and again after one of its processes has died."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor: ProcessPoolExecutor | None = None
        self._turn = threading.Lock()
        self.is_closed = False

    def submit(self, job: Callable[[], T]) -> Future[T]:
        with self._turn, ctrl_c_masked():
            if self.is_closed:
                raise BrokenProcessPool("the pool is closed")
            if self._executor:
                with suppress(BrokenProcessPool):
                    return self._executor.submit(job)
                _kill(self._executor)
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(self._count, context, initializer=_start_process)
            return self._executor.submit(job)

    def close(self) -> None:
        with self._turn:
            self.is_closed = True
            if self._executor:
                _kill(self._executor)


def _kill(executor: ProcessPoolExecutor) -> None:
    # Python 3.14 has kill_workers() for this.
    for process in list(executor._processes.values()):
        process.kill()
    # A result that was cut off half-way would otherwise be waited for without end.
    executor._result_queue._writer.close()  # type: ignore[attr-defined]
    executor.shutdown()


def _running_future() -> Future[T]:
    """It cannot be cancelled: before Python 3.12, a cancelled one breaks the shutdown."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    return future


def _copy_outcome(target: Future[T], done: Future[T]) -> None:
    if isinstance(error := done.exception(), StopIteration):
        # asyncio refuses to carry this one, and whoever awaits the job would wait for ever.
        target.set_exception(RuntimeError(f"a job raised {error!r}"))
    elif error:
        target.set_exception(error)
    else:
        target.set_result(done.result())


@contextmanager
def ctrl_c_masked() -> Iterator[None]:
    """A process spawned meanwhile inherits the mask, so Ctrl-C cannot reach it even while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # starting it lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_process() -> None:
    tune_memory()
    if hasattr(os, "nice"):
        os.nice(GIVING_WAY)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
