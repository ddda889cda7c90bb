"""A data folder whose articles and events are set by hand, and the back ends that serve it."""

import json
import uuid
from datetime import UTC, datetime, timedelta

from elastic_transport import Urllib3HttpNode
from elasticsearch import __versionstr__ as client_version
from msgspec.structs import replace

from indexer.dictionary_digest import search_segmenter
from indexer.elastic.layout import survey
from indexer.elastic.server import Server
from indexer.elastic.server_catalog import ElasticCatalog
from indexer.elastic.server_settings import ServerSettings
from indexer.elastic.writer import Writer
from indexer.results import search_events
from indexer.selection import HasWords, Selection
from indexer.sqlite.article_store import store_article
from indexer.sqlite.completions import store_completions
from indexer.sqlite.database import open_database
from indexer.sqlite.event_store import event_ids_in, load_account, load_members, write_record
from indexer.sqlite.finder import FinderCache
from indexer.sqlite.folder_catalog import SqliteCatalog
from indexer.sqlite.identities import identify
from indexer.sqlite.levels import EVENTS, STORIES
from indexer.sqlite.membership import tell
from indexer.sqlite.outbox import read_page
from indexer.sqlite.state_entries import CLOCK, write_entry
from indexer.sqlite.texts import index_texts, load_texts, unindex_texts
from shimai.analysis import AnalysedArticle, Analysis, Keyphrase
from shimai.articles import Article
from shimai.events.records import Query
from shimai.folder import DataFolder
from shimai.hotspots.activity import activity_of
from shimai.suggest.completion import completions_of

START = datetime(2025, 4, 25, 6, tzinfo=UTC)


def at(hours):
    return START + timedelta(hours=hours)


class Newsroom:
    def __init__(self, root):
        self.folder = DataFolder(root)
        self.db = open_database(self.folder, create=True)
        self.db.execute("PRAGMA synchronous = OFF")

    def add(self, article_id, title, content="", *, hours=0, event=None, copy_of=None, outlet="远岚社"):
        article = Article(
            id=article_id, title=title, content=content, published_at=at(hours), arrived_at=at(hours)
        )
        analysis = Analysis(
            language="zh",
            headline=title,
            lead="",
            outlet=outlet,
            elements=[],
            features={},
            title_terms=[],
            lead_terms=[],
            keyphrases=[Keyphrase(title[:3], 0.5)],
            fingerprint=b"",
        )
        terms = " ".join(search_segmenter(self.folder).terms(f"{title}\n{content}"))
        item = AnalysedArticle(article, analysis, terms)
        identity = identify(self.db, article)
        unindex_texts(self.db, load_texts(self.db, filter(None, [identity.corrects])))
        text = store_article(self.db, item, identity, at(hours).timestamp())
        index_texts(self.db, [text])
        number = text.number
        self.db.execute(
            "UPDATE articles SET event_id = ?, copy_of = ?2, follows = ?2 WHERE number = ?3",
            (event, copy_of, number),
        )
        write_entry(self.db, CLOCK, at(hours).timestamp())

    def describe(self, event_id, title, queries=(), **fields):
        event = self._account(EVENTS, event_id, title, queries, **fields)
        store_completions(self.db, event, completions_of(event))
        return event

    def tell(self, story_id, title, event_ids=(), article_ids=(), **fields):
        """Puts events and lone articles in a story, and describes it."""
        numbers = dict(self.db.execute("SELECT id, number FROM articles"))
        tell(self.db, dict.fromkeys([*event_ids, *map(numbers.get, article_ids)], story_id))
        return self._account(
            STORIES, story_id, title, (), event_ids=event_ids_in(self.db, story_id), **fields
        )

    def _account(self, level, its_id, title, queries, **fields):
        members = load_members(self.db, its_id, level)
        account = level.record(
            id=its_id,
            title=title,
            reports=sum(member.copy_of is None for member in members),
            copies=len(members),
            outlets=len({member.outlet for member in members}),
            first_at=datetime.fromtimestamp(members[0].moment, UTC),
            last_at=datetime.fromtimestamp(members[-1].moment, UTC),
            queries=[query if isinstance(query, Query) else Query(query) for query in queries],
            activity=activity_of(members),
            **fields,
        )
        self.db.execute(f"INSERT OR IGNORE INTO {level.table} (id) VALUES (?)", (its_id,))
        write_record(self.db, account)
        return account

    def name(self, its_id, title):
        """As an analyst would."""
        [level] = [level for level in (EVENTS, STORIES) if load_account(self.db, its_id, level)]
        self.db.execute(f"UPDATE {level.table} SET name = ? WHERE id = ?", (title, its_id))
        write_record(self.db, replace(load_account(self.db, its_id, level), title=title, is_named=True))

    def merge(self, gone, successor):
        self.db.execute("UPDATE articles SET event_id = ? WHERE event_id = ?", (successor, gone))
        self.db.execute(
            "UPDATE events SET merged_into = ?1, record = NULL WHERE id = ?2 OR merged_into = ?2",
            (successor, gone),
        )

    def remove(self, article_id):
        [(number,)] = self.db.execute("DELETE FROM articles WHERE id = ? RETURNING number", (article_id,))
        unindex_texts(self.db, load_texts(self.db, [number]))
        self.db.execute("DELETE FROM texts WHERE number = ?", (number,))

    def decisions(self):
        return decisions_in(self.db)


def hits_for(catalog, query, limit=10, **filters):
    return search_events(catalog, query, limit, Selection(**filters)).hits[:limit]


def rank_by_words(db, words, limit):
    """(number, score) of the articles that have any of the segmenter's words, best first."""
    words = tuple(dict.fromkeys(words))
    with FinderCache().finder(db) as finder:
        return finder.rank(
            finder.select(Selection(condition=HasWords(words, every=False))), words, False, 0, limit
        )


def decisions_in(db):
    pages = [read_page(db, 0)]
    while not pages[-1].is_last:
        pages.append(read_page(db, pages[-1].sequence))
    return [decision for page in pages for decision in page.decisions]


def two_earthquakes(room):
    """Nepal's has the most reports and Yunnan's the latest. There is a flight and a loose article too."""
    room.add("n1", "尼泊尔发生7.8级地震", "加德满都震感强烈，多处房屋倒塌。", hours=0, event="nepal")
    room.add("n2", "尼泊爾地震救援展開", "救援隊抵達加德滿都。", hours=2, event="nepal", outlet="朔风快报")
    room.add("n3", "尼泊尔地震遇难人数上升", "余震不断。", hours=3, event="nepal", outlet="望川日报")
    room.add(
        "n4", "尼泊尔发生7.8级地震", "加德满都震感强烈，多处房屋倒塌。", hours=1, event="nepal", copy_of="n1"
    )
    room.add("f1", "MH370航班残骸搜索继续", "搜索船已经出海。", hours=4, event="flight")
    room.add("x1", "本市菜价平稳", "白菜与萝卜供应充足。", hours=5)
    room.add("y1", "云南鲁甸发生地震", "震区道路中断。", hours=48, event="yunnan")
    room.add("y2", "鲁甸地震救援进行中", "消防员已经进村。", hours=49, event="yunnan", outlet="朔风快报")
    room.describe("nepal", "尼泊尔地震", [Query("尼泊尔 地震", 0.9, 0.8), "加德满都 7.8级"])
    room.describe("flight", "MH370搜索", ["MH370 残骸"])
    room.describe("yunnan", "鲁甸地震", ["鲁甸 地震"])


class PosingAsElasticsearch(Urllib3HttpNode):
    """Lets the official client talk to OpenSearch, which it otherwise refuses."""

    def perform_request(self, method, target, body=None, headers=None, **options):
        plain = headers.copy()
        for name in ("accept", "content-type"):
            if name in plain:
                plain[name] = plain[name].replace("vnd.elasticsearch+", "").partition(";")[0]
        response = super().perform_request(method, target, body, plain, **options)
        response.meta.headers["x-elastic-product"] = "Elasticsearch"
        if target == "/":
            return response._replace(body=json.dumps({"version": {"number": client_version}}).encode())
        return response


class PosingAsOpenSearch(Urllib3HttpNode):
    """Makes the plain path run against a real Elasticsearch too."""

    def perform_request(self, *arguments, **options):
        response = super().perform_request(*arguments, **options)
        response.meta.headers.pop("x-elastic-product", None)
        return response


class Embedded:
    def __init__(self, room):
        self.catalog = SqliteCatalog(room.folder)

    def publish(self):
        """Readers of the file need not be told."""

    def close(self):
        self.catalog.close()


class Served:
    """The room's decisions, in indices of their own on the search server."""

    def __init__(self, room, url, node_class=PosingAsOpenSearch):
        self.room = room
        self.server = Server(ServerSettings(url=url, prefix=f"test-{uuid.uuid4().hex[:8]}"), node_class)
        self.writer = Writer(self.server, room.folder)
        self.catalog = ElasticCatalog(self.server, room.folder)
        self._published = 0

    def publish(self):
        fresh = [decision for decision in self.room.decisions() if decision.version > self._published]
        self.write(fresh)
        self._published = max((decision.version for decision in fresh), default=self._published)

    def write(self, decisions):
        self.writer.write(decisions)
        self.server.request("POST", f"/{self.server.prefix}-*/_refresh")

    def find(self, index, body):
        return self.server.request("POST", f"/{self.server.prefix}-{index}/_search", body)

    def close(self):
        if names := [each.name for each in survey(self.server)]:
            self.server.request("DELETE", f"/{','.join(names)}")
            self.server.request("DELETE", f"/_index_template/{self.server.prefix}-*")
        self.server.close()
