"""Readers of a search server see corrections, their log and their undoing as readers of the folder do."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from indexer.correction_checks import check, is_shown, lines_of, listed
from shimai.errors import ConflictError
from shimai.events.corrections import Merge, MoveEvents, NewStory, Undo
from tests.agents.correcting import Analyst
from tests.agents.news_stream import sample
from tests.indexer.newsroom import Served, decisions_in


def seen_by(catalog):
    events = {each.id: catalog.article_ids(each.id) for each in catalog.events()}
    stories = {each.id: catalog.story_article_ids(each.id) for each in catalog.stories()}
    return events, stories, lines_of(catalog, listed(catalog))


def test_an_event_and_a_story_that_are_brought_back_have_their_own_articles_again(
    tmp_path, search_server_url
):
    with closing(Analyst(tmp_path)) as desk:
        room = SimpleNamespace(folder=desk.folder, decisions=lambda: decisions_in(desk.owner.db))
        with closing(Served(room, search_server_url)) as served:

            def do(correction):
                line = desk.do(correction)
                served.publish()
                assert is_shown(served.catalog, desk.sent[-1].id)
                assert seen_by(served.catalog) == seen_by(desk.catalog)
                return line

            desk.feed(sample()[:40])
            one, other, *_ = desk.events
            stories = [do(NewStory((each,))).made.id for each in (one, other)]
            moved, merged = do(MoveEvents((other,), stories[0])), do(Merge((one, other)))
            assert served.catalog.story(stories[1]).id == stories[0]
            with pytest.raises(ConflictError, match=merged.id):
                check(served.catalog, Undo(moved.id))
            do(Undo(merged.id))
            do(Undo(moved.id))
            assert served.catalog.story(stories[1]).event_ids == [other]
