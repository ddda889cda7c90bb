"""An experiment's results as one HTML file that needs nothing else."""

from collections.abc import Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from shimai.evaluation.agreement import COHERENT_SHARE
from shimai.evaluation.picture import SHADES, Picture
from shimai.evaluation.retrieval import QUERIES_PER_EVENT, TOP
from shimai_app.evaluation.event_experiment import LevelScores, by_level
from shimai_app.evaluation.findings import figures_of, mistakes_of, written
from shimai_app.evaluation.result_rows import Row, by_name
from shimai_app.evaluation.retrieval_experiment import Comparison


def levels_report(results: Sequence[LevelScores], files: Sequence[str]) -> str:
    return _template("events.html").render(
        levels=by_level(results),
        files=files,
        coherent=COHERENT_SHARE,
        figures_of=figures_of,
        mistakes_of=mistakes_of,
        written=written,
    )


def retrieval_report(comparison: Comparison, rows: Sequence[Row], files: Sequence[str]) -> str:
    return _template("retrieval.html").render(
        comparison=comparison,
        files=files,
        overall=[row for row in rows if row.scope == "overall"],
        categories=by_name(rows, "category"),
        events=sorted(by_name(rows, "event").values(), key=lambda methods: methods[0].scores.r_precision),
        top=TOP,
        queries_per_event=QUERIES_PER_EVENT,
        strokes=_strokes,
    )


def _template(name: str) -> Template:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    return templates.get_template(name)


def _strokes(picture: Picture) -> list[tuple[float, str]]:
    """For each shade, its opacity and an SVG path of horizontal lines, one cell thick."""
    paths: list[list[str]] = [[] for _ in range(SHADES + 1)]
    for y, row in enumerate(picture.shades):
        x = 0
        for shade, run in groupby(row):
            length = len(list(run))
            paths[shade].append(f"M{x} {y}.5h{length}")
            x += length
    return [(round(shade / SHADES, 2), "".join(path)) for shade, path in enumerate(paths) if shade]
