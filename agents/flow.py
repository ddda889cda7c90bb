"""Faust agents in a row, on in-memory channels. Every role, embedded or on Kafka, is such a row."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any, NamedTuple

from faust.agents import Agent
from faust.types import ChannelT, StreamT

from agents.faust_app import QuietApp
from agents.sources import Batch, Source


class Step(NamedTuple):
    """One agent's work."""

    handle: Callable[[Batch], Awaitable[Batch]]
    at_once: int = 1  # batches begin and are handed on in order all the same


async def flow(source: Source, steps: Sequence[Step], window: int) -> None:
    """Returns when the source has ended and all of it is committed. At most `window` batches are under way.

    Faust would restart an agent that raised, and skip its message. So what travels is each batch's task, in
    a tuple that keeps Faust from awaiting it, and a failure comes out at the end before any later batch does.
    """
    app = QuietApp("shimai")
    channels = [app.channel() for _ in range(len(steps) + 1)]
    tasks: set[asyncio.Future[Batch]] = set()
    room = asyncio.Semaphore(window)

    def forget(task: asyncio.Future[Batch]) -> None:
        tasks.remove(task)
        if not task.cancelled():
            task.exception()  # the first failure is raised below; those behind it need no report

    def add_agent(name: str, step: Step, inlet: ChannelT[Any], outlet: ChannelT[Any]) -> None:
        turns = asyncio.Semaphore(step.at_once)

        async def work(coming: Awaitable[Batch]) -> Batch:
            batch = await step.handle(await coming)
            turns.release()
            return batch

        async def agent(stream: StreamT[Any]) -> None:
            async for (coming,) in stream:
                await turns.acquire()
                tasks.add(task := asyncio.create_task(work(coming)))
                task.add_done_callback(forget)
                await outlet.send(value=(task,))

        # Not by `app.agent`, which searches every loaded module for this function's source.
        app.agents[name] = Agent(agent, name=name, app=app, channel=inlet)

    async def feed() -> None:
        await room.acquire()
        async with aclosing(source):
            async for batch in source:
                (ready := asyncio.get_running_loop().create_future()).set_result(batch)
                await channels[0].send(value=(ready,))
                await asyncio.sleep(0)
                await room.acquire()  # before the next batch is cut, so that it holds all that came meanwhile
        for _ in range(window - 1):
            await room.acquire()

    async def commit() -> None:
        async for event in finished:
            (await event.value[0]).committed()
            room.release()

    for number, step in enumerate(steps):
        add_agent(f"step-{number}", step, *channels[number : number + 2])
    finished: Any = aiter(channels[-1])
    app.finalize()
    await app.start()
    try:
        app.flow_control.resume()  # Faust does this once Kafka has assigned partitions
        await until_one_ends(feed(), commit())
    finally:
        await app.stop()
        await _cancel(list(tasks))


async def until_one_ends(*work: Awaitable[object]) -> None:
    """Cancels the others and waits for them. Raises what the one raised."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await _cancel(tasks)
    for task in done:
        task.result()


async def _cancel(tasks: Sequence[asyncio.Future[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
