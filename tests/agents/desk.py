"""A data folder whose events are set by hand, and model-written news to fill it with."""

import random
from datetime import UTC, datetime, timedelta
from functools import cache

import pytest

from agents.describing import Describer
from agents.pool import advance
from indexer.sqlite.article_store import store_article
from indexer.sqlite.database import open_database, transaction
from indexer.sqlite.event_store import load_record
from indexer.sqlite.identities import identify
from indexer.sqlite.texts import index_texts
from shimai.analyse import Analyser
from shimai.articles import Article
from shimai.folder import DataFolder

START = datetime(2025, 3, 1, tzinfo=UTC)
analyser = cache(Analyser)

# For each phase of a disaster: endings of its headlines, and sentences of its bodies.
QUAKE = {
    "shock": (
        ["震感强烈", "多地有震感", "震中位于山区", "台网速报震源深度"],
        ["震中附近震感强烈。", "台网测得震源较浅。", "居民跑到空旷地带避险。", "随后记录到多次余震。"],
    ),
    "rescue": (
        ["救援队连夜搜救", "消防员搜救被困者", "直升机参与救援", "废墟中救出被困老人"],
        ["救援队在废墟中搜救。", "消防员救出被困群众。", "直升机转运伤员。", "搜救犬进入废墟。"],
    ),
    "rebuilding": (
        ["重建规划出炉", "板房学校开工重建", "重建资金到位", "安置房重建封顶"],
        ["重建规划已经编制。", "安置房陆续开工。", "财政下拨重建资金。", "施工队修建板房。"],
    ),
}
FIRE = {
    "fire": (
        ["火场风力较大", "扑火队员上山", "明火已被扑灭", "直升机洒水灭火"],
        ["扑火队员赶赴火场。", "火线向山顶蔓延。", "林区开挖隔离带。", "明火得到控制。"],
    ),
}


def story(opening, phases, count, seed=0):
    """`count` pairs of title and body that begin with `opening`, one phase after another."""
    dice = random.Random(f"{opening}{seed}")
    for at in range(count):
        endings, sentences = list(phases.values())[at * len(phases) // count]
        yield f"{opening} {endings[at % len(endings)]}", f"{opening}。{''.join(dice.sample(sentences, 3))}"


class Desk:
    def __init__(self, root):
        self.folder = DataFolder(root)
        self.db = open_database(self.folder, create=True)
        self.db.execute("PRAGMA synchronous = OFF")
        self.describer = Describer(self.db, self.folder)
        self.filed = 0

    def file(self, event_id, texts, *, day=0, hours_apart=1, outlet="远岚社", copy_of=None):
        """Stores (title, body) pairs as members of the event. Returns their ids."""
        ids = []
        with transaction(self.db):
            for at, (title, content) in enumerate(texts):
                self.filed += 1
                published = START + timedelta(days=day, hours=at * hours_apart)
                article = Article(
                    id=f"a{self.filed}",
                    title=title,
                    content=content,
                    source=outlet,
                    published_at=published,
                    arrived_at=published,
                )
                item = analyser().analyse(article)
                text = store_article(self.db, item, identify(self.db, article), published.timestamp())
                index_texts(self.db, [text])
                number = text.number
                query = "UPDATE articles SET event_id = ?, copy_of = ?2, follows = ?2 WHERE number = ?3"
                self.db.execute(query, (event_id, copy_of, number))
                ids.append(article.id)
            if event_id:
                self.touch(event_id)
        return ids

    def touch(self, event_id):
        self.db.execute("INSERT INTO events (id) VALUES (?) ON CONFLICT DO UPDATE SET stale = 1", (event_id,))

    def describe(self, limit=None):
        """Returns how many were described."""
        work, results, count = self.describer.describing(limit), None, 0
        while jobs := advance(work, results):
            results = [job() for job in jobs]
            count += sum(len(job.args[-1]) for job in jobs)
        return count

    def event(self, event_id):
        """The record, once everything is described."""
        self.describe()
        return load_record(self.db, event_id)

    def file_disasters(self):
        self.file("dali", story("大理发生地震", QUAKE, 24))
        self.file("puer", story("普洱发生地震", QUAKE, 12), day=20)
        self.file("xichang", story("西昌突发森林火灾", FIRE, 8), day=30)
        self.file("jiulong", story("九龙县突发森林火灾", FIRE, 4), day=40)


def _opened(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.db.close()


# Test modules of several packages assign this to `desk`.
desk_fixture = pytest.fixture(_opened, name="desk")
