"""The one loop: a source, the analyse and events agents, the owner, and the sinks of its outbox."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING

from agents.analyse_agent import BATCHES_PER_PROCESS, begin_analysing
from agents.flow import Step, flow, until_one_ends
from agents.owner import Owner
from agents.owner_settings import read_alert_settings, read_watch_setting
from agents.pool import Pool
from agents.scheduler import Scheduler
from agents.sinks import OutboxSink, Sink, finish_delivering, keep_delivering
from agents.sources import Batch, Source
from indexer.opening import uses_search_server
from indexer.sqlite.alert_decider import Decider
from indexer.sqlite.outbox import read_publication
from indexer.sqlite.watch_store import adopt_setting

if TYPE_CHECKING:
    from agents.schedule import Schedule


async def run_loop(
    owner: Owner,
    pool: Pool,
    source: Source,
    schedule: "Schedule | None" = None,
    *,
    cluster_every: int | None = None,
    on_stored: Callable[[Batch, Counter[str]], None] = lambda batch, outcomes: None,
    sinks: Sequence[Sink] = (),
    tells_others: bool = True,
    window: int | None = None,
) -> None:
    """A live owner's goes by its `schedule` until it is cancelled.

    A run's has none. It goes by `cluster_every`, ends with its source, and then settles and delivers.
    If it `tells_others`, the search server and the webhook that the environment names are sinks too.
    """
    folder, sinks, alerts = owner.folder, list(sinks), None

    async def analyse_batch(batch: Batch) -> Batch:
        snapshot = await scheduler.snapshot()
        analysed = batch.analysed or begin_analysing(pool, folder, snapshot, batch.items)
        return replace(batch, items=await analysed(), analysed=None)

    async def store_batch(batch: Batch) -> Batch:
        on_stored(batch, await scheduler.store(batch))
        return batch

    def delivered() -> float:
        return min((sink.cursor for sink in sinks if isinstance(sink, OutboxSink)), default=float("inf"))

    with ExitStack() as stack:
        if tells_others:
            await owner.call(lambda: adopt_setting(owner.db, read_watch_setting()))
        if tells_others and (settings := read_alert_settings()):
            from agents.webhook_sink import WebhookSink

            alerts = Decider(settings.burst_articles)
            if settings.briefing_time is not None:
                from agents.briefing_sink import BriefingSink

                morning = BriefingSink(folder, settings, settings.briefing_time)
                sinks.append(stack.enter_context(closing(morning)))
            sinks.append(stack.enter_context(closing(WebhookSink(folder, settings))))
        if tells_others and uses_search_server() and not read_publication(owner.db).archive:
            from agents.search_sink import SearchSink  # on Kafka, the index role writes there

            sinks.append(stack.enter_context(closing(SearchSink(folder))))
        scheduler = Scheduler(owner, pool, cluster_every, alerts, delivered)
        # Each of a run's batches is several jobs.
        at_once = BATCHES_PER_PROCESS * pool.processes if schedule else pool.processes + 1
        steps = [Step(analyse_batch, at_once), Step(store_batch)]
        flowing = flow(source, steps, window or scheduler.window)
        if schedule:
            await until_one_ends(flowing, scheduler.keep_time(schedule), *map(keep_delivering, sinks))
        else:
            await flowing
            await scheduler.settle()
            for sink in sinks:
                finish_delivering(sink)
