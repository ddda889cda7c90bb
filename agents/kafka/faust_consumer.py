"""Faust as a reader of Kafka. All that relies on its consumer's private names, or aiokafka's, is here."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from agents.faust_app import QuietApp

T = TypeVar("T")


class _Consumer(driver.Consumer):
    async def seek_to_committed(self) -> Mapping[TP, int]:
        """Faust counts on this to fetch again what it dropped in a rebalance.

        aiokafka leaves a partition that has no commit where it is, which would skip those messages for good.
        """
        committed = await super().seek_to_committed()
        if untouched := [driver.ensure_aiokafka_TP(tp) for tp, offset in committed.items() if not offset]:
            await self._thread.seek_to_beginning(*untouched)
        return committed


class ConsumingApp(QuietApp):
    """It only reads from Kafka."""

    class BootStrategy(QuietApp.BootStrategy):
        enable_kafka = True
        enable_kafka_producer = False

    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, **settings)
        self.transport.Consumer = _Consumer  # type: ignore[misc]

    async def ask(self, request: Callable[[Any], Awaitable[T]]) -> T:
        """Calls aiokafka's consumer, on its thread. Faust's own commit ends the worker in an outage."""
        thread = self.consumer._thread  # type: ignore[attr-defined]

        async def call() -> T:
            consumer = thread._ensure_consumer()
            # After a failed join, aiokafka waits until a fetch hears of it, and Faust's never ask.
            consumer._coordinator.check_errors()
            return await request(consumer)

        result: T = await thread.call_thread(call)
        return result
