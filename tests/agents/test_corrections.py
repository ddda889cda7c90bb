"""What each correction does, that it lasts, and that it can be undone, through an owner."""

import shutil
from contextlib import closing
from datetime import timedelta

import pytest
from msgspec.structs import replace

from agents.pool import complete
from indexer.correction_checks import is_shown
from indexer.sqlite import membership
from shimai.commands import Prune, Regroup
from shimai.errors import ConflictError, NotFoundError, RequestError
from shimai.events.corrections import (
    Detach,
    Merge,
    MoveArticle,
    MoveEvents,
    NewStory,
    Rename,
    RenameStory,
    Split,
    Undo,
)
from tests.agents.correcting import Analyst
from tests.agents.desk import FIRE
from tests.agents.news_stream import START, news
from tests.agents.test_stories import daily, talks
from tests.agents.test_tracking import WIRE_BODY, WIRE_TITLE, told

TALLIES = ["法国新增300例确诊病例", "法国新增300例确诊病例 累计9000例"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Two earthquakes and a fire, a story of two rounds and a lone report, a series, and a lone bridge."""
    with closing(Analyst(tmp_path_factory.mktemp("archive"))) as desk:
        desk.feed(
            [
                *told("a", "四川泸定发生地震", count=4),
                *told("b", "云南漾濞发生地震", count=8),
                *told("f", "青海玉树发生森林火灾", FIRE, 4),
                *talks(0),
                *talks(1),
                *talks(2, count=1),
                *(news(f"d{at}", text, f"{text}。") for at, text in enumerate(TALLIES)),
                news("w0", WIRE_TITLE, WIRE_BODY),
            ]
        )
        assert desk.story("t00") == desk.story("t10") == desk.story("t20") is not None
        assert len({desk.home(each) for each in ("a0", "b0", "f0", "t00", "t10", "d0", "w0")}) == 7
    return desk.folder.root


@pytest.fixture
def desk(archive, tmp_path):
    with closing(Analyst(shutil.copytree(archive, tmp_path / "data"))) as desk:
        yield desk


def go_on(desk):
    """More news, placed at once and enough to have groups linked afresh, and then all grouped again."""
    desk.restart()
    desk.feed(
        [
            *told("A", "四川泸定发生地震", count=9, seed=1),
            *told("B", "云南漾濞发生地震", count=9, seed=1),
            *talks(2)[1:],
            *daily(["法国新增510例确诊病例"], "D", day=3),
            news("w1", WIRE_TITLE, WIRE_BODY),
        ]
    )
    desk.feed([Regroup()])


CORRECTIONS = {
    "merge": lambda d: Merge((d.home("a0"), d.home("t00"), d.home("d0"))),
    "merge with a title": lambda d: Merge((d.home("t00"), d.home("t10")), "谈判"),
    "split": lambda d: Split(d.home("b0"), ("b1", "b5"), "余震"),
    "detach": lambda d: Detach(d.home("b0"), "b1"),
    "article to an event": lambda d: MoveArticle("t20", d.home("a0")),
    "article to a story": lambda d: MoveArticle("a1", d.story("t00")),
    "article to nothing": lambda d: MoveArticle("t20", None),
    "events to a story": lambda d: MoveEvents((d.home("d0"), d.home("f0")), d.story("t00")),
    "event out of its series": lambda d: MoveEvents((d.home("d0"),), None),
    "new story": lambda d: NewStory((d.home("t00"), d.home("f0")), "两件事"),
    "rename": lambda d: Rename(d.home("a0"), "泸定"),
    "rename a series": lambda d: RenameStory(d.story("d0"), "法国"),
}


@pytest.mark.parametrize("kind", CORRECTIONS)
def test_it_is_applied_once_undone_exactly_not_redone_by_a_replay_and_can_be_done_again(desk, kind):
    before, correction = desk.layout(), CORRECTIONS[kind](desk)
    titles = {each.id: each.title for each in (*desk.catalog.events(), *desk.catalog.stories())}
    line = desk.do(correction)
    assert (after := desk.layout()) != before
    assert desk.do(correction) == line  # a double submit
    assert desk.layout() == after

    assert desk.undo(line).undone_at == desk.undo(line).undone_at is not None
    assert not desk.feed(desk.sent)
    assert desk.layout() == before
    assert {each.id: each.title for each in (*desk.catalog.events(), *desk.catalog.stories())} == titles

    again = desk.do(correction)
    assert desk.layout() != before
    assert [(each.id, bool(each.undone_at)) for each in desk.log()] == [(again.id, False), (line.id, True)]


@pytest.mark.parametrize("kind", ["merge", "split", "article to a story", "new story", "rename a series"])
def test_a_replacement_finishes_a_correction_or_an_undo_that_was_published_in_part(desk, tmp_path, kind):
    with closing(Analyst(tmp_path / "replacement")) as replacement:
        for command in (lambda: CORRECTIONS[kind](desk), lambda: Undo(desk.sent[0].id)):
            start = desk.publish()
            desk.do(command())
            end = desk.publish()
            for cut in (start + 1, (start + end) // 2, end - 2):
                replacement.restore(desk.topic[:cut])
                replacement.feed(desk.sent)
                assert replacement.layout() == desk.layout()
                assert [each.id for each in replacement.log()] == [desk.sent[0].id]
                assert is_shown(replacement.catalog, desk.sent[-1].id)


def test_the_parts_of_a_split_never_rejoin(desk):
    parent = desk.home("b0")
    part = desk.do(Split(parent, ("b1", "b5"))).made.id
    assert desk.events[part] == {"b1", "b5"}
    assert desk.catalog.event(part).split_from == parent
    go_on(desk)
    homes = {each: desk.home(each) for each in (f"b{n}" for n in range(8))}
    assert homes == dict.fromkeys(homes, parent) | {"b1": part, "b5": part}
    assert {desk.home(f"B{n}") for n in range(9)} <= {parent, part}


def test_undoing_a_split_brings_back_its_later_news_too_and_its_id_resolves(desk):
    parent = desk.home("b0")
    line = desk.do(Split(parent, ("b0", "b1", "b2", "b3", "b4", "b5")))
    go_on(desk)
    assert len(desk.events[line.made.id]) > 6
    desk.undo(line)
    assert (desk.catalog.event(line.made.id).id, len(desk.events[parent])) == (parent, 17)


def test_a_moved_article_stays_and_draws_neither_its_old_event_nor_its_story_after_it(desk):
    fire, quake, story = desk.home("f0"), desk.home("b0"), desk.story("t00")
    desk.do(MoveArticle("t20", fire))
    desk.do(MoveArticle("b1", fire))
    go_on(desk)
    assert desk.events[fire] == {"f0", "f1", "f2", "f3", "b1"} | {"t20", "t21", "t22"}  # with its reprints
    assert (desk.home("b0"), desk.story("t00")) == (quake, story)
    assert desk.story("f0") is None


@pytest.mark.parametrize("article_id", ["b1", "w0"])
@pytest.mark.parametrize("beside", ["t00", "d0", "f0"])
def test_an_article_moved_to_a_story_or_to_nothing_stays_there_in_no_event(desk, article_id, beside):
    desk.do(MoveArticle(article_id, story := desk.story(beside)))
    go_on(desk)
    assert (desk.home(article_id), desk.story(article_id)) == (None, story)
    assert (desk.home("w1"), desk.story("w1")) == (desk.home("w0"), desk.story("w0"))


def test_a_moved_articles_later_reprint_stays_once_that_article_is_pruned(desk):
    desk.do(MoveArticle("w0", story := desk.story("t00")))
    desk.feed(news(f"w{day}", WIRE_TITLE, WIRE_BODY, day=day) for day in (1, 2))
    desk.feed([Prune((START + timedelta(hours=1)).timestamp()), Regroup()])
    assert (desk.home("w1"), desk.story("w1")) == (None, story)


@pytest.mark.parametrize("moved", ["t00", "d0"])
@pytest.mark.parametrize("beside", ["t10", "d0", "f0"])
def test_a_moved_event_stays_in_its_story_or_out_of_the_one_it_left(desk, moved, beside):
    left, story = desk.story(moved), desk.story(beside)
    desk.do(MoveEvents((desk.home(moved),), story))
    go_on(desk)
    assert desk.story(moved) == story if story else desk.story(moved) != left
    assert desk.story("t10") != desk.story("D0") or moved == "d0"


def test_a_new_story_keeps_its_events_and_name_and_stays_apart_from_the_one_they_left(desk):
    left = desk.story("t00")
    new = desk.do(NewStory((desk.home("t00"), desk.home("f0")), "两件事")).made.id
    go_on(desk)
    assert (desk.story("t00"), desk.story("f0"), desk.story("t10")) == (new, new, left)
    assert desk.catalog.story(new).title == "两件事"


def test_a_merge_keeps_the_survivors_title_and_its_undo_brings_the_other_back_whole(desk):
    small, large, story = desk.home("f0"), desk.home("t00"), desk.story("t00")
    desk.do(Rename(large, "第一轮"))
    membership.merge(desk.owner.db, alias := desk.home("t10"), large)
    title = desk.catalog.event(small).title
    line = desk.do(Merge((small, large)))
    assert (line.name, [(each.title, each.is_named) for each in line.events]) == (title, [("第一轮", True)])
    assert (desk.catalog.event(alias).title, desk.story("f0")) == (title, story)

    desk.undo(line)
    back, survivor = desk.catalog.event(alias), desk.catalog.event(small)
    assert (back.id, back.title, back.story_id, back.copies) == (large, "第一轮", story, 6)
    assert (survivor.is_named, survivor.story_id, survivor.merged_ids) == (False, None, [])


def test_after_an_undone_merge_the_news_that_came_meanwhile_goes_to_its_own_part(desk):
    line = desk.do(Merge(both := (desk.home("a0"), desk.home("b0"))))
    go_on(desk)
    desk.undo(line)
    desk.owner.settle()
    assert [{member[0].lower() for member in desk.events[each]} for each in both] == [{"a"}, {"b"}]
    assert [len(desk.events[each]) for each in both] == [13, 17]


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_drops_no_article_that_was_detached_from_one_of_its_parts(desk, order):
    detached = desk.do(Detach(quake := desk.home("b0"), "b1"))
    [(number,)] = desk.rows("SELECT number FROM articles WHERE id = 'b1'")
    membership.place(desk.owner.db, [membership.Placement(other := desk.home("a0"), "", number)])
    merge = desk.do(Merge((quake, other)[::order]))
    go_on(desk)
    assert desk.home("b1") == desk.home("b0") == desk.home("a0")
    assert [each.blocked_by for each in desk.log()] == [None, merge.id]
    desk.undo(merge)
    assert desk.home("b1") == other
    desk.undo(detached)
    assert desk.home("b1") == quake


def test_names_are_undone_in_any_order_and_can_be_cleared(desk):
    def shown():
        event = desk.catalog.event(event_id)
        return event.title, event.is_named

    event_id = desk.home("a0")
    generated = shown()
    first, second, cleared = (desk.do(Rename(event_id, title)) for title in ("一", "二", None))
    assert shown() == generated
    for line, expected in ((first, generated), (cleared, ("二", True)), (second, generated)):
        desk.undo(line)
        assert shown() == expected


def test_the_name_of_an_event_that_was_merged_away_can_be_undone(desk):
    before, named = desk.layout(), desk.do(Rename(desk.home("a0"), "泸定"))
    merged = desk.do(Merge((desk.home("b0"), desk.home("a0"))))
    desk.undo(named)
    desk.undo(merged)
    assert desk.layout() == before


def test_a_name_given_changed_and_given_again_is_no_double_submit(desk):
    for title in "一二一":
        desk.do(Rename(desk.home("a0"), title))
    assert (desk.catalog.event(desk.home("a0")).title, len(desk.log())) == ("一", 3)


def test_a_story_hands_its_name_on_when_it_merges_by_itself(desk):
    named, other = desk.story("t00"), desk.story("d0")
    line = desk.do(RenameStory(named, "鲭鱼"))
    go_on(desk)
    assert (desk.story("t00"), desk.catalog.story(named).title) == (named, "鲭鱼")
    membership.merge_stories(desk.owner.db, named, other)
    desk.owner.settle()
    assert desk.catalog.story(other).title == "鲭鱼"
    desk.undo(line)
    assert not desk.catalog.story(other).is_named


def test_two_named_events_do_not_merge_by_themselves(desk):
    line = desk.do(Split(parent := desk.home("b0"), ("b1", "b5")))
    for event_id in (parent, line.made.id):
        desk.do(Rename(event_id, event_id))
    desk.owner.db.execute("DELETE FROM entries WHERE key GLOB 'correction*'")  # only the names are left
    go_on(desk)
    assert all(desk.catalog.event(each).title == each for each in (parent, line.made.id))


@pytest.mark.parametrize("is_refreshed_first", [False, True])
def test_a_name_shows_in_look_alikes(desk, is_refreshed_first):
    named, other = desk.home("a0"), desk.home("b0")
    desk.owner.accept([Rename(named, "泸定")])
    if is_refreshed_first:  # as a busy owner may
        desk.owner.db.executescript(f"UPDATE events SET stale = 0; INSERT INTO outdated VALUES ('{named}')")
        desk.owner.settle()
    desk.owner.settle()
    assert [(each.event_id, each.title) for each in desk.catalog.event(other).look_alikes] == [
        (named, "泸定")
    ]


def test_a_series_name_shows_in_its_events(desk):
    def series():
        return desk.catalog.event(desk.home("d0")).series.title

    desk.do(RenameStory(story := desk.story("d0"), "法国"))
    assert series() == "法国"
    go_on(desk)
    assert (series(), desk.story("D0")) == ("法国", story)
    desk.do(RenameStory(story, None))
    assert series() == desk.catalog.story(story).title == "法国疫情通报"


def test_a_busy_owner_describes_what_was_corrected_first(desk):
    desk.owner.db.execute("UPDATE events SET stale = 1")
    desk.owner.accept([Rename(last := max(desk.events), "末", id="mine")])
    assert not is_shown(desk.catalog, "mine")
    complete(desk.owner.describer.describing(limit=0))
    assert is_shown(desk.catalog, "mine")
    assert desk.catalog.event(last).title == "末"


def test_the_log_is_listed_for_one_event_or_story_with_what_was_merged_into_it(desk):
    one, other, story = desk.home("a0"), desk.home("b0"), desk.story("t00")
    given = [
        Rename(other, "漾濞"),
        MoveArticle("w0", story),
        Merge((one, other)),
        Detach(desk.home("f0"), "f1"),
    ]
    renamed, moved, merged, _ = (desk.do(each).id for each in given)
    assert [each.id for each in desk.log(desk.catalog.event(one))] == [merged, renamed]
    [line] = desk.log(desk.catalog.story(story))
    assert (line.id, line.articles[0].headline, "鲭鱼" in line.target.title) == (moved, WIRE_TITLE, True)


@pytest.mark.parametrize(
    "later",
    [
        lambda d: MoveArticle("b1", d.home("a0")),
        lambda d: Rename(d.home("b1"), "余震"),
        lambda d: Merge((d.home("a0"), d.home("b0"))),
    ],
)
def test_a_correction_that_a_later_one_builds_on_is_undone_only_after_that(desk, later):
    before, first = desk.layout(), desk.do(Split(desk.home("b0"), ("b1", "b5")))
    second = desk.do(later(desk))
    with pytest.raises(ConflictError, match=second.id) as refusal:
        desk.undo(first)
    assert refusal.value.kind == "undo_later_first"
    desk.undo(second)
    desk.feed(desk.sent)  # what was refused stays refused
    assert desk.layout() != before
    desk.undo(first)
    assert desk.layout() == before


def test_an_undo_that_would_empty_a_corrected_event_is_refused(desk):
    moved = desk.do(MoveArticle("w0", event_id := desk.home("d0")))
    desk.do(Split(event_id, ("d0", "d1")))
    with pytest.raises(ConflictError) as refusal:
        desk.undo(moved)
    assert refusal.value.kind == "would_empty"


def test_a_split_that_is_undone_after_its_parent_was_pruned_stays_in_its_story(desk):
    parent, story = desk.home("f0"), desk.story("t10")
    desk.do(MoveEvents((parent,), story))
    line = desk.do(Split(parent, ("f3",)))
    desk.feed([Prune((START + timedelta(hours=2.5)).timestamp())])
    desk.undo(line)
    assert (desk.home("f3"), desk.story("f3")) == (parent, story)


def test_an_undo_after_pruning_gives_back_what_is_left(desk):
    survivor, merged = desk.home("t10"), desk.home("t00")
    desk.do(Rename(desk.home("a0"), "泸定"))
    line = desk.do(Merge((survivor, merged)))
    desk.feed([Prune((START + timedelta(hours=12)).timestamp())])
    assert [each.id for each in desk.log()] == [line.id]
    desk.undo(line)
    assert (desk.events[merged], len(desk.events[survivor])) == ({"t02"}, 3)


@pytest.mark.parametrize(
    ("mistake", "error", "kind"),
    [
        (lambda d: Merge((d.home("a0"),) * 2), RequestError, "too_few"),
        (lambda d: Split(d.home("a0"), ()), RequestError, "too_few"),
        (lambda d: NewStory(tuple(map(str, range(1001)))), RequestError, "too_many"),
        (lambda d: RenameStory(d.story("t00"), "长" * 201), RequestError, "bad_title"),
        (lambda d: Rename(d.home("a0"), "题", id="a/b"), RequestError, "bad_id"),
        (lambda d: NewStory((d.story("t00"),)), NotFoundError, "no_event"),
        (lambda d: MoveEvents((d.home("a0"),), d.home("b0")), NotFoundError, "no_story"),
        (lambda d: MoveArticle("a0", ""), NotFoundError, "no_event_or_story"),
        (lambda d: MoveArticle("nobody", None), NotFoundError, "no_article"),
        (lambda d: Undo("nothing"), NotFoundError, "no_correction"),
        (lambda d: Split(d.home("a0"), ("a0", "w0")), ConflictError, "not_in_event"),
        (lambda d: Split(d.home("d0"), ("d0", "d1")), ConflictError, "last_report"),
        (lambda d: MoveEvents((d.home("f0"),), None), ConflictError, "not_in_story"),
        (lambda d: Rename(d.home("a0"), None), ConflictError, "not_named"),
    ],
)
def test_a_mistake_has_its_kind_and_changes_nothing(desk, mistake, error, kind):
    before = desk.layout()
    with pytest.raises(RequestError) as refusal:
        desk.do(mistake(desk))
    assert (type(refusal.value), refusal.value.kind) == (error, kind)
    assert (desk.layout(), desk.log()) == (before, [])


def test_an_id_serves_one_correction(desk):
    desk.do(first := Rename(desk.home("a0"), "一", id="mine"))
    assert desk.feed([replace(first, title="二")]) == {"refused": 1}
    assert [each.name for each in desk.log()] == ["一"]
