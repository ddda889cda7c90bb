import json
import os
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
from msgspec.structs import replace

from agents.owner import Owner
from indexer.opening import open_catalog
from indexer.sqlite.database import transaction
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.frequency_store import forget_derived
from indexer.sqlite.outbox import TRIMMED, last_sequence, read_cursor
from indexer.sqlite.prune import delete_articles
from indexer.sqlite.texts import index_afresh
from shimai.articles import Reject
from shimai.commands import Prune
from shimai.events.corrections import Detach, Merge, Rename
from shimai.folder import DataFolder
from tests.agents.desk import FIRE
from tests.agents.driving import SAMPLE_LINES, eventually, shimai, write_lines
from tests.agents.kafka.deployment import view_of
from tests.agents.news_stream import ARRIVAL, START, Stream, news, sample
from tests.agents.test_tracking import told
from tests.folders.released import ON_KAFKA, PRUNED_CLOSES, released_folder
from tests.indexer.newsroom import hits_for
from tests.servers.opensearch import search_server_url  # noqa: F401
from tests.shimai_app.web.serving import serving


def everything():
    return Prune(time.time() + 1)


@pytest.fixture
def stream(tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.sqlite.prune.SLICE", 7)
    stream = Stream(tmp_path / "stream")
    with closing(SqliteCatalog(stream.folder)) as stream.catalog:
        yield stream
    stream.owner.close()


def old_news():
    """The sample, long ago, and a reprint of its first article from yesterday."""
    old = [json.loads(line) for line in SAMPLE_LINES]
    old = [each | {"published_at": "2019" + each["published_at"][4:]} for each in old]
    yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
    articles = [*old, old[0] | {"id": "recent", "url": "", "published_at": yesterday}]
    return [json.dumps(each).encode() for each in articles]


@pytest.fixture
def folder(tmp_path):
    shimai("run", write_lines(tmp_path / "news.jsonl", old_news()), "--data", tmp_path / "data")
    return DataFolder(tmp_path / "data")


def test_old_articles_leave_both_back_ends_with_the_events_that_they_leave_empty(folder, search_server_url):  # noqa: F811
    server = {
        "SHIMAI_ELASTICSEARCH_URL": search_server_url,
        "SHIMAI_ELASTICSEARCH_PREFIX": f"prune-{os.getpid()}",
    }
    shimai("reindex", "--data", folder.root, env=server)
    with mock.patch.dict(os.environ, server):
        index = open_catalog(folder)
    with closing(index), closing(SqliteCatalog(folder)) as local:
        recent = local.article("recent")
        assert len(local.events()) == len(index.events()) >= 6
        shimai("prune", "--older-than", "1w", "--data", folder.root, env=server)
        assert view_of(local) == view_of(index)
        for catalog in (local, index):
            [hit] = hits_for(catalog, recent.title, 10)
            assert (hit.article.event_id, hit.article.copy_of) == (recent.event_id, None)
            [event] = catalog.events()
            assert (event.id, event.copies, event.first_at) == (recent.event_id, 1, recent.published_at)


def test_nothing_goes_unless_asked_and_a_running_owner_is_asked_through_the_inbox(folder, tmp_path):
    def prune(*arguments, **options):
        return shimai("prune", "--data", folder.root, *arguments, **options)

    prune(status=2)
    assert "90d" in prune("--older-than", "90", status=1).stderr
    assert f"Would remove {len(SAMPLE_LINES)} " in prune("--older-than", "2d", "--dry-run").stdout
    with closing(SqliteCatalog(folder)) as catalog:
        with Owner.open(folder):
            assert "Asked" in prune("--older-than", "2d").stdout
        assert catalog.status().articles == len(SAMPLE_LINES) + 1
        new = json.dumps(
            {"id": "new", "title": "消息", "content": "与别的都无关。", "date": "2001-01-01"}
        ).encode()
        shimai("run", write_lines(tmp_path / "more.jsonl", [new]), "--data", folder.root)
        assert {each.id for each in catalog.articles()} == {"recent", "new"}


def test_a_server_keeps_a_retention_only_if_it_is_given_one(folder):
    with serving(folder.root) as site:
        site.post("/api/articles", json={"content": "它被存下时，服务已经开始工作。"})
        eventually(lambda: site.read("/status")["articles"] == len(SAMPLE_LINES) + 2)
    with serving(folder.root, SHIMAI_RETENTION="1w") as site:
        eventually(lambda: site.read("/status")["articles"] == 2 and len(site.cards()) == 1)
    refusal = shimai("serve", "--port", "0", "--data", folder.root, env={"SHIMAI_RETENTION": "90"}, status=1)
    assert "SHIMAI_RETENTION" in refusal.stderr


def test_an_undated_article_is_as_old_as_its_arrival(stream):
    dated = news("dated", "旧闻", "十年前的消息。", published_at=datetime(2015, 1, 1, tzinfo=UTC))
    stream.feed([dated, *(news(f"u{n}", f"消息{n}", published_at=None) for n in range(9))])
    stream.feed([Prune(ARRIVAL.timestamp() - 1)])
    assert sorted(each.id for each in stream.catalog.articles()) == [f"u{n}" for n in range(9)]
    stream.feed([Prune(ARRIVAL.timestamp() + 1)])
    assert stream.catalog.status().articles == 0


def test_pruning_leaves_nothing_behind_and_the_same_crawl_then_gives_the_same_events(stream):
    stream.feed([*sample(), Reject("somewhere", "some reason")])
    before, (one, other, *_) = stream.events, stream.events
    stream.feed([Merge((one, other)), Rename(one, "合并"), Detach(one, min(before[one]))])
    assert stream.catalog.events()
    stream.feed([everything()])

    tables = "articles texts analyses events stories rejects"
    tables += " identities cells postings bands completions look_alikes"
    assert [table for table in tables.split() if stream.rows(f"SELECT 1 FROM {table}")] == []
    assert len(stream.rows("SELECT 1 FROM changes")) <= len(stream.rows("SELECT 1 FROM entries")) + 1 <= 6
    assert stream.rows("SELECT total(length(block)) < 100 FROM fulltext_data") == [(True,)]
    assert stream.catalog.events() == []

    stream.feed(sample())
    # The articles have new numbers, and so draw other lots, which may tip one that is on the edge.
    after = stream.events
    assert after.keys() == before.keys() and sum(len(after[key] ^ before[key]) for key in before) <= 1
    assert {event.id: event.copies for event in stream.catalog.events()} == {
        k: len(v) for k, v in after.items()
    }


@pytest.mark.parametrize("share", [0.3, 0.7])
def test_what_is_left_after_pruning_is_whole_and_takes_the_rest_back_without_twins(stream, share):
    stream.feed(sample())
    count = len(stream.events)
    dates = sorted(item.article.published_at for item in sample())
    stream.feed([Prune(dates[int(share * len(dates))].timestamp())])
    derived = [f"SELECT * FROM {table}" for table in ("identities", "bands", "frequencies")]
    kept = [sorted(stream.rows(query)) for query in derived]
    for _ in range(2):
        assert {event.id: event.copies for event in stream.catalog.events()} == {
            k: len(v) for k, v in stream.events.items()
        }
        assert all(stream.catalog.story_article_ids(story.id) for story in stream.catalog.stories())
        if kept:
            stream.owner.catch_up(afresh=True)
            assert [sorted(stream.rows(query)) for query in derived] == kept
            kept = None
        stream.feed(sample())
    assert len(stream.events) == count


def test_articles_are_stored_between_slices_and_the_next_owner_finishes(stream):
    stream.feed(told("q", "云南漾濞发生地震", count=30))
    stream.owner.accept([Prune((START + timedelta(days=9)).timestamp())])
    assert stream.owner.prune_some() and stream.catalog.status().articles == 30 - 7
    stream.owner.accept(told("f", "四川木里发生森林火灾", FIRE))
    stream.restart()
    stream.feed([])
    assert stream.groups == [[f"f{n}" for n in range(6)]]
    assert len(stream.catalog.events()) == 1


def test_a_deletion_stays_in_the_outbox_until_every_sink_has_delivered_it(stream):
    stream.feed(told("q", "云南漾濞发生地震"))
    delivered = last_sequence(stream.owner.db)
    stream.owner.accept([everything()])
    while stream.owner.prune_some(delivered):
        pass
    assert len(stream.rows("SELECT 1 FROM changes WHERE kind = 'article'")) == 6
    assert read_cursor(stream.owner.db, TRIMMED) <= delivered


def test_reindexing_holds_the_write_lock_for_a_slice_at_a_time_and_can_be_cut_short(stream, monkeypatch):
    for module in ("database", "term_refresh"):
        monkeypatch.setattr(f"indexer.sqlite.{module}.SLICE", 10)
    stream.feed(sample())
    writes, db = [0], stream.owner.db

    def trace(statement):
        if statement == "COMMIT":
            writes.append(0)
        writes[-1] += statement.startswith(("INSERT INTO cells", "INSERT OR REPLACE INTO texts"))

    db.set_trace_callback(trace)
    stream.owner.catch_up(afresh=True)
    assert max(writes) == 10

    with (
        mock.patch("indexer.tracking.tracker.index_report", side_effect=KeyboardInterrupt),
        pytest.raises(KeyboardInterrupt),
    ):
        stream.owner.catch_up(afresh=True)
    stream.restart()
    copy = replace(sample()[0], article=replace(sample()[0].article, id="the-copy"))
    assert stream.feed([*sample(), copy]) == {"known": len(sample()), "added": 1}
    assert stream.catalog.article("the-copy").copy_of == sample()[0].article.id


def test_what_format_1_kept_of_pruned_events_goes_with_the_next_pruning(tmp_path):
    folder = released_folder(ON_KAFKA, tmp_path / "data")
    with Owner.open(folder, on_kafka=True) as owner, closing(SqliteCatalog(folder)) as catalog:
        owner.catch_up()
        rejects, story = catalog.status().rejects, catalog.story(PRUNED_CLOSES)
        for before in (story.last_at - timedelta(hours=1), story.last_at + timedelta(hours=1)):
            assert catalog.story(PRUNED_CLOSES) and catalog.event(story.event_ids[0])
            owner.accept([Prune(before.timestamp())])
            while owner.prune_some():
                pass
        assert not catalog.story(PRUNED_CLOSES) and not catalog.event(story.event_ids[0])
        assert catalog.status().rejects == rejects > 0  # their age is not known, so it counts from now


def test_what_format_1_kept_of_a_pruned_event_goes_when_its_articles_are_crawled_again(stream):
    stream.feed(sample())
    count = len(stream.events)
    with transaction(stream.owner.db):
        delete_articles(stream.owner.db, "id != ?", "")
        index_afresh(stream.owner.db)
        forget_derived(stream.owner.db)
    stream.restart()
    assert len(stream.catalog.events()) == count
    stream.feed(sample())
    assert len(stream.catalog.events()) == len(stream.events) == count
