"""The scores of one level as titled tables and lists, for the terminal and the report alike."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from shimai.evaluation.agreement import LARGEST_READ, SIZEABLE, Mistake, Part
from shimai.evaluation.labelled import Level
from shimai_app.evaluation.event_experiment import LevelScores

Cell = str | int | float | None

PARTS_SHOWN = 3
PLURALS = {Level.EVENT: "events", Level.STORY: "stories"}


class Figures(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Mistakes(NamedTuple):
    title: str
    wholes: list[tuple[str, list[Part]]]  # each by name, with the parts that it falls into


def figures_of(results: Sequence[LevelScores]) -> Iterator[Figures]:
    """`results` are those of one level, the product's first."""
    ours = results[0]
    plural, rows = PLURALS[ours.level], [_row(result) for result in results]
    title = plural.capitalize()
    if ours.b_cubed:
        over = "the whole feed" if ours.whole_feed else "the labelled articles"
        title += f": B-cubed over {over}. True {plural} of {SIZEABLE}+ articles: {ours.true_groups}"
    yield Figures(title, list(rows[0]), [list(row.values()) for row in rows])
    if ours.pairs:
        pairs = [(each.method, *astuple(each.pairs)) for each in results if each.pairs]
        yield Figures(f"Pairs, by {ours.level}", ("method", "kept together", "kept apart"), pairs)
    if ours.stability:
        headings = ("method", "shown", "unchanged", "redirected", "stability")
        yield Figures(f"{ours.level.capitalize()} ids", headings, [(ours.method, *astuple(ours.stability))])


def mistakes_of(ours: LevelScores) -> Iterator[Mistakes]:
    level, unlabelled = ours.level, "alone" if ours.whole_feed else "unlabelled"
    for title, mistakes, loose in (
        (f"Worst merges: a found {level}, and the true ones in it", ours.merges, unlabelled),
        (f"Worst splits: a true {level}, and where its articles went", ours.splits, f"in no {level}"),
    ):
        if mistakes:
            yield Mistakes(title, [(mistake.name, _parts(mistake, loose)) for mistake in mistakes])


def written(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell)


def _row(result: LevelScores) -> dict[str, Cell]:
    row: dict[str, Cell] = {"method": result.method}
    if result.b_cubed:
        row |= zip(("precision", "recall", "F1"), astuple(result.b_cubed), strict=True)
        if result.whole_feed:
            row[f"coherent of top {LARGEST_READ}"] = result.coherent
    return row | {f"of {SIZEABLE}+": result.groups, "largest": result.largest}


def _parts(mistake: Mistake, loose: str) -> list[Part]:
    rest = mistake.parts[PARTS_SHOWN:]
    summed = [Part(f"in {len(rest)} more", sum(part.articles for part in rest)), Part(loose, mistake.loose)]
    return [part for part in (*mistake.parts[:PARTS_SHOWN], *summed) if part.articles]
