"""Results in a terminal. Text from outside is never read as markup."""

from collections.abc import Iterable, Sequence

from msgspec.structs import astuple
from rich import box
from rich.table import Column, Table
from rich.text import Text

from shimai.evaluation.retrieval import TOP
from shimai_app.cli.terminal import printable, table_console
from shimai_app.evaluation.event_experiment import LevelScores, by_level
from shimai_app.evaluation.findings import PLURALS, Cell, Mistakes, figures_of, mistakes_of, written
from shimai_app.evaluation.fitting import Trial
from shimai_app.evaluation.result_rows import Row, by_name
from shimai_app.evaluation.retrieval_experiment import Comparison

MEASURES = (f"P@{TOP}", f"R@{TOP}", "F1", "R-precision")


def print_levels(results: Sequence[LevelScores]) -> None:
    """All the figures come before the long lists of mistakes."""
    levels = by_level(results).values()
    for of_level in levels:
        for figures in figures_of(of_level):
            _print_table(*figures)
    for ours, *_ in levels:
        for mistakes in mistakes_of(ours):
            _print_mistakes(mistakes)


def print_retrieval(comparison: Comparison, rows: Sequence[Row]) -> None:
    overall = [row for row in rows if row.scope == "overall"]
    left_out = f" ({comparison.left_out} left out: all on one side)" if comparison.left_out else ""
    plural = PLURALS[comparison.level].capitalize()
    _print_table(
        f"{plural}: {overall[0].events}{left_out}. Unseen articles: {comparison.unseen:,}.",
        ("engine", "method", *MEASURES),
        [(row.engine, row.method, *astuple(row.scores)) for row in overall],
    )
    if categories := [row for part in by_name(rows, "category").values() for row in part]:
        _print_table(
            f"By category, on {rows[0].engine}",
            ("category", "method", "events", *MEASURES),
            [(row.name or "(none)", row.method, row.events, *astuple(row.scores)) for row in categories],
        )
    if gaps := [(row.engine, *astuple(row.gap)) for row in overall if row.gap]:
        headings = ("engine", "queries", "shown", "on unseen", "mean gap")
        _print_table("The precision shown beside a query", headings, gaps)


def print_trials(trials: Sequence[Trial]) -> None:
    _print_table(
        "B-cubed F1, and the share of the largest events that are one thing",
        ("feed", "weights", "events", "one thing", "stories"),
        [(each.feed, each.weights, each.event.f1, each.coherent, each.story.f1) for each in trials],
    )


def _print_table(title: str, headings: Sequence[str], rows: Sequence[Iterable[Cell]]) -> None:
    columns = [
        Column(heading, justify="left" if isinstance(cell, str) else "right", overflow="fold")
        for heading, cell in zip(headings, rows[0], strict=True)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*(Text(printable(written(cell))) for cell in row))
    table_console().print(Text(title, "bold"), table, "", sep="\n")


def _print_mistakes(mistakes: Mistakes) -> None:
    lines = [Text(mistakes.title, "bold")]
    for name, parts in mistakes.wholes:
        lines.append(Text(printable(name), "cyan"))
        lines += [Text(f"{part.articles:7}  {printable(part.name)}") for part in parts]
    table_console().print(*lines, "", sep="\n", no_wrap=True, overflow="ellipsis")
