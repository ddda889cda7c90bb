"""Hits, suggestions and articles in a terminal. Text from outside is never read as markup."""

from collections.abc import Iterable, Sequence

from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from indexer.catalog import Catalog, StoredArticle, Suggestion
from indexer.results import Report, SearchResult
from shimai.china_time import shown_time
from shimai.suggest.highlights import Piece
from shimai_app.cli.terminal import printable, table_console


def print_result(result: SearchResult) -> None:
    console = table_console()
    if not result.groups:
        console.print("No article matches.")
    for group in result.groups:
        heading = Text(printable(group.event.title) if group.event else "In no event", "bold cyan")
        if group.event:
            mapped = " · the query maps to this event" if group.event == result.event else ""
            heading.append(f"  {group.event.id} · reports {group.event.reports}{mapped}", "not bold dim")
        console.print(heading)
        for report in group.reports:
            lines = (_marked(report.title, "bold"), _marked(report.snippet), _facts(report))
            console.print(Padding(Text("\n").join(filter(None, lines)), (0, 0, 1, 2), expand=False))
    if result.other_names:
        console.print(Text(printable(f"Also written: {' · '.join(result.other_names)}")))
    if result.narrower:
        console.print("This query spans several events. Narrower ones:")
        console.print(Padding(_queries((each, "") for each in result.narrower), (0, 2), expand=False))


def print_suggestions(catalog: Catalog, suggestions: Sequence[Suggestion]) -> None:
    events = (catalog.event(suggestion.event_id) for suggestion in suggestions)
    titles = [event.title if event else "" for event in events]
    table_console().print(
        _queries(zip(suggestions, titles, strict=True)) if suggestions else "No suggestion matches."
    )


def print_articles(articles: Iterable[StoredArticle]) -> None:
    """A line each, as they come: an archive is too long for a table."""
    for article in articles:
        cells = (
            shown_time(article.published_at).ljust(16),
            article.id,
            article.event_id or "-",
            article.story_id or "-",
            article.headline,
        )
        print("\t".join(map(printable, cells)))


def _queries(rows: Iterable[tuple[Suggestion, str]]) -> Table:
    columns = (Column(style="bold", overflow="fold"), Column(justify="right"), Column(style="dim"))
    grid = Table.grid(*columns, padding=(0, 2))
    for suggestion, title in rows:
        precision = "-" if suggestion.precision is None else f"{suggestion.precision:.0%}"
        event = f"{suggestion.event_id} {title}".strip()
        grid.add_row(Text(printable(suggestion.text)), precision, Text(printable(event)))
    return grid


def _marked(pieces: Iterable[Piece], style: str = "") -> Text:
    styled = ((printable(piece.text), "red underline" if piece.marked else "") for piece in pieces)
    return Text.assemble(*styled, style=style, overflow="fold")


def _facts(report: Report) -> Text:
    article = report.article
    facts = [article.id, shown_time(article.published_at), article.outlet, f"score {report.score:.1f}"]
    if report.reprints:
        facts.append(f"reprints {len(report.reprints)}")
    return Text(printable(" · ".join(filter(None, facts))), "dim")
