"""Every released format must open whole, and go on working."""

import json
from contextlib import closing

import pytest

from agents.owner import Owner
from agents.pool import complete
from indexer.sqlite.database import FORMAT_VERSION
from indexer.sqlite.folder_catalog import SqliteCatalog
from tests.agents.driving import SAMPLE_LINES, shimai, write_lines
from tests.folders.released import (
    ON_KAFKA,
    PRUNED_CLOSES,
    RELEASED,
    TALLIES,
    assert_ids_and_corrections_hold,
    released_folder,
    shown_by_release,
)


def rows(*arguments):
    return [json.loads(line) for line in shimai(*arguments, "--json").stdout.splitlines()]


def test_every_earlier_format_has_a_folder():
    assert {f"format-{version}" for version in range(1, FORMAT_VERSION)} <= set(RELEASED)


@pytest.mark.parametrize("name", RELEASED)
def test_it_shows_all_that_it_showed(name, tmp_path):
    folder = released_folder(name, tmp_path / "data")
    for command, old_rows in shown_by_release(name).items():
        new_rows = rows(*command.split(), "--data", folder.root)
        assert len(new_rows) == len(old_rows) > 0
        for old in old_rows:
            assert any(old.items() <= new.items() for new in new_rows), f"`{command}` lost {old}"


def test_it_takes_more_articles_and_keeps_its_ids_and_corrections(tmp_path):
    folder, shown = released_folder("format-1", tmp_path / "data"), shown_by_release("format-1")
    shimai("run", write_lines(tmp_path / "all.jsonl", SAMPLE_LINES), "--data", folder.root)
    with closing(SqliteCatalog(folder)) as catalog:
        assert_ids_and_corrections_hold(catalog, "format-1")
        assert catalog.status().articles == len(SAMPLE_LINES)
        old_articles = {old["id"] for old in shown["articles"]}
        assert any(set(catalog.article_ids(old["id"])) - old_articles for old in shown["events --all"])


def test_each_series_is_a_routine_story_with_its_id_before_and_after_an_owner_describes_it(tmp_path):
    folder = released_folder(ON_KAFKA, tmp_path / "data")
    routine = [old for old in shown_by_release(ON_KAFKA)["events --all"] if old["series"]]

    def check(catalog):
        assert {story.id for story in catalog.stories()} == {TALLIES, PRUNED_CLOSES}
        for old in routine:
            story, event = catalog.story(old["series"]["id"]), catalog.event(old["id"])
            assert (story.title, story.routine, story.event_ids) == (old["series"]["title"], True, [event.id])
            assert (story.copies, story.first_at, story.last_at) == (
                event.copies,
                event.first_at,
                event.last_at,
            )
            assert sum(hour.copies for hour in story.activity) == story.copies
            assert (event.story_id, event.series.id) == (story.id, story.id)
            assert catalog.story_article_ids(story.id) == old["article_ids"]

    with closing(SqliteCatalog(folder)) as catalog:
        check(catalog)
        with Owner.open(folder, on_kafka=True) as owner:
            owner.catch_up()
            complete(owner.describer.describing())
        check(catalog)
        assert catalog.story(TALLIES).queries
