import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from indexer.briefing.briefing_builder import Period, brief
from indexer.scope import Scope
from indexer.selection import EVERYTHING
from indexer.sqlite.watch_store import change_watches
from shimai.errors import ShimaiError
from shimai.search.watches import SaveWatch, Watch
from shimai_app.cli.command_group import build_app
from shimai_app.cli.saving import save
from shimai_app.exports.downloads import articles_table, briefing_file, events_table
from tests.indexer.newsroom import Served, at, two_earthquakes
from tests.servers.opensearch import search_server_url  # noqa: F401
from tests.servers.stub import stub_server


@pytest.fixture
def shimai(room, tmp_path, monkeypatch):
    two_earthquakes(room)
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(
        build_app(), [*line.split(), "--data", str(room.folder.root)], catch_exceptions=False
    )


def test_files_are_named_for_what_they_hold_and_the_suffix_gives_the_format(shimai, tmp_path):
    for line in ("export events", "export articles -o 文章.CSV", "briefing", "briefing --day 2025-04-25"):
        assert shimai(line).exit_code == 0
    assert (tmp_path / "shimai-events-2025-04-27.xlsx").read_bytes().startswith(b"PK")
    assert (tmp_path / "文章.CSV").read_text("utf-8-sig").startswith("文章编号,")
    assert "鲁甸" in (tmp_path / "shimai-briefing-2025-04-27.html").read_text("utf-8")
    assert "鲁甸" not in (tmp_path / "shimai-briefing-2025-04-25.html").read_text("utf-8")


def test_a_briefing_takes_a_period_and_a_watch_and_its_suffix_gives_the_format(shimai, room, tmp_path):
    change_watches(room.db, SaveWatch(Watch(id="w1", name="地震")))
    line = "briefing --since 2025-04-25T15:30 --until 2025-04-27 --watch 地震"
    for output in "", " -o b.DOCX", " -o b.md":
        shimai(line + output)
    assert (tmp_path / "shimai-briefing-2025-04-25-to-2025-04-27.html").exists()
    assert (tmp_path / "b.DOCX").read_bytes().startswith(b"PK")
    text = (tmp_path / "b.md").read_text("utf-8")
    assert "范围：关注“地震”" in text and "鲁甸" in text and "MH370" not in text


def test_a_briefing_that_was_listed_is_saved_as_it_was_whatever_has_come_since(shimai, room, tmp_path):
    listed = shimai("briefing --since 2025-04-25 --json").stdout
    (tmp_path / "listed.json").write_text(listed, "utf-8")
    assert json.loads(listed)["highlights"] == ["nepal", "yunnan", "flight"]
    room.add("late", "朔风大桥垮塌致3人死亡", hours=49)
    text = shimai("briefing --from listed.json --omit nepal -o -").stdout
    assert "鲁甸" in text and "尼泊" not in text and "朔风大桥" not in text
    assert "朔风大桥" in shimai("briefing --since 2025-04-25 -o -").stdout


def test_a_briefing_is_sent_at_once_without_what_is_left_out(shimai, tmp_path, monkeypatch):
    answers = iter([(200, {}), (500, {})])
    with stub_server(lambda request: next(answers)) as (url, seen):
        monkeypatch.setenv("SHIMAI_WEBHOOK_URL", url)
        monkeypatch.setenv("SHIMAI_ALERT_LANGUAGE", "en")
        shimai("briefing --since 2025-04-25 --omit nepal --send")
        with pytest.raises(ShimaiError, match="HTTP 500"):
            shimai("briefing --send")
    sent = seen[0].body.decode()
    assert "Scope: all news" in sent and "鲁甸" in sent and "尼泊" not in sent
    assert not list(tmp_path.glob("*.html"))


def test_csv_goes_to_standard_output(shimai):
    lines = shimai("export articles --event yunnan --language en -o -").stdout.splitlines()
    assert [line.partition(",")[0] for line in lines] == ["\ufeffArticle id", "y1", "y2"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("export events -o events.xls", "end its name in .csv or .xlsx"),
        ("export events --event nepal", "--event and --story choose articles"),
        ("export articles --event none", "there is no event"),
        ("export events -o missing/events.csv", "there is no folder missing"),
        ("briefing -o data", "not a plain file"),
        ("briefing --day 2025-04-28", "after the stream's latest time, 2025-04-27 15:00"),
        ("briefing --day 2025-04-25 --since 2025-04-24", "--day is a whole period"),
        ("briefing --since yesterday", "--since 'yesterday' is not a time"),
        ("briefing --watch none", "there is no watch 'none'"),
        ("briefing --omit none", "has no item 'none'"),
        ("briefing -o b.pdf", "end its name in .html, .docx or .md"),
        ("briefing --json -o b.docx", "--json cannot be written"),
        ("briefing --from b.json --place 云南", "has its period, scope and language"),
        ("briefing --from data/shimai.sqlite", "not a briefing"),
        ("briefing --send", "set SHIMAI_WEBHOOK_URL"),
    ],
)
def test_a_bad_request_names_its_cause(shimai, line, cause):
    with pytest.raises(ShimaiError, match=cause):
        shimai(line)


def test_a_failed_export_leaves_the_old_file(tmp_path):
    def chunks():
        yield b"half"
        raise ShimaiError("the server went away")

    (path := tmp_path / "events.csv").write_bytes(b"whole")
    with pytest.raises(ShimaiError):
        save(chunks(), path)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"whole")]


def test_a_search_server_gives_the_same_exports(room, catalog, request):
    def exports(source):
        downloads = (
            events_table(source, at(49), "csv", "zh"),
            articles_table(source, EVERYTHING, "csv", "zh"),
            briefing_file(brief(source, Period(at(2), at(9)), Scope(), "zh"), "html"),
            briefing_file(brief(source, Period(at(0), at(48)), Scope(watch=Watch(name="救援")), "zh"), "md"),
        )
        return [b"".join(download.chunks).decode() for download in downloads]

    two_earthquakes(room)
    with closing(Served(room, request.getfixturevalue("search_server_url"))) as served:
        served.publish()
        assert exports(served.catalog) == exports(catalog)
