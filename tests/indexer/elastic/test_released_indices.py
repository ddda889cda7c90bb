from contextlib import closing

import pytest

from indexer.elastic.layout import INDICES, VERSION, survey
from indexer.elastic.reindex import reindex
from indexer.sqlite.folder_catalog import SqliteCatalog
from tests.folders.released import ON_KAFKA, TALLIES, fill_indices, released_folder, shown_by_release
from tests.indexer.newsroom import Newsroom, Served, hits_for


@pytest.fixture
def served(tmp_path, search_server_url):
    room = Newsroom(released_folder(ON_KAFKA, tmp_path / "data").root)
    with closing(room.db), closing(Served(room, search_server_url)) as served:
        fill_indices(served.server)
        yield served


def assert_it_shows_the_folder(served):
    def seen_through(catalog):
        accounts = {each.id: each for each in (*catalog.events(), *catalog.stories())}
        return list(catalog.articles()), accounts, catalog.story_article_ids(TALLIES)

    with closing(SqliteCatalog(served.room.folder)) as local:
        assert seen_through(served.catalog) == seen_through(local)


def test_they_are_read_as_they_are(served):
    catalog, shown = served.catalog, shown_by_release(ON_KAFKA)
    for old in shown["events --all"]:
        for its_id in (old["id"], *old["merged_ids"]):
            assert (catalog.event(its_id).title, catalog.article_ids(its_id)) == (
                old["title"],
                old["article_ids"],
            )
    assert {each.id for each in catalog.articles()} == {old["id"] for old in shown["articles"]}
    assert (catalog.stories(), catalog.story(TALLIES), catalog.story_article_ids(TALLIES)) == ([], None, [])


def test_they_are_searched_though_they_lack_the_tokens_of_later_articles(served):
    def ids(catalog, query):
        return {hit.article.id for hit in hits_for(catalog, query, 1000)}

    with closing(SqliteCatalog(served.room.folder)) as local:
        for query in "地震", "地震 -余震", '"云龙" 失联':
            assert ids(served.catalog, query) == ids(local, query) != set()


def test_a_writer_adds_stories_to_them_in_place(served):
    served.writer.refresh_heat()
    served.publish()
    assert_it_shows_the_folder(served)
    layouts = {each.index: each.version for each in survey(served.server)}
    assert layouts == dict.fromkeys(INDICES, 1) | {"stories": VERSION}
    assert len(served.find("events", {"query": {"term": {"story_id": TALLIES}}})["hits"]["hits"]) == 1


def test_reindex_replaces_them(served):
    reindex(served.server, served.room.folder)
    assert_it_shows_the_folder(served)
    assert [each.version for each in survey(served.server)] == [VERSION] * len(INDICES)
