"""A comparison as flat rows, for the terminal, JSON and the report alike."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from shimai.evaluation.retrieval import (
    EventResult,
    Gap,
    QueryResult,
    Scores,
    by_category,
    mean_scores,
    precision_gap,
)
from shimai_app.evaluation.retrieval_experiment import Comparison

Scope = Literal["overall", "category", "event"]


class Row(Struct, frozen=True, kw_only=True):
    engine: str
    method: str
    scope: Scope
    name: str | None  # the category, or the event's label
    events: int
    unseen: int  # their articles among those searched
    scores: Scores
    gap: Gap | None
    queries: list[QueryResult]  # in an event's row only


def rows_of(comparison: Comparison) -> list[Row]:
    return [
        Row(
            engine=engine,
            method=method,
            scope=scope,
            name=name,
            events=len(part),
            unseen=sum(len(each.target.unseen) for each in part),
            scores=mean_scores([each.scores for each in part]),
            gap=precision_gap(part),
            queries=part[0].queries if scope == "event" else [],
        )
        for engine, methods in comparison.results.items()
        for method, results in methods.items()
        for scope, name, part in _parts(results)
    ]


def by_name(rows: Sequence[Row], scope: Scope) -> dict[str | None, list[Row]]:
    """The first engine's rows of one scope: for each category or event, a row for each method."""
    named: dict[str | None, list[Row]] = {}
    for row in rows:
        if (row.engine, row.scope) == (rows[0].engine, scope):
            named.setdefault(row.name, []).append(row)
    return named


def _parts(results: list[EventResult]) -> Iterator[tuple[Scope, str | None, list[EventResult]]]:
    yield "overall", None, results
    for category, part in by_category(results).items():
        yield "category", category, part
    for result in results:
        yield "event", result.target.event, [result]
