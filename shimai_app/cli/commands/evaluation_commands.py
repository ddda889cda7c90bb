"""`shimai evaluate` and `shimai fit`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai.evaluation.labelled import Labelled, Level
from shimai.folder import DataFolder
from shimai_app.cli.evaluate_keyphrases import keyphrases
from shimai_app.cli.input_options import EncodingOption, FieldOption, FilesArgument, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.saving import can_be_a_file, is_among, save

app = typer.Typer()
evaluate = typer.Typer(
    help="Measure events and stories, queries or keyphrases on a labelled file.", no_args_is_help=True
)
app.add_typer(evaluate, name="evaluate")


class Engine(StrEnum):
    EMBEDDED = "embedded"
    RANK_BM25 = "rank-bm25"
    ELASTICSEARCH = "elasticsearch"


BaselinesOption = Annotated[bool, typer.Option(help="Run the baselines too.")]
ReportOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Write an HTML report too.")]
KnowledgeOption = Annotated[
    Path,
    typer.Option(
        "--data",
        envvar="SHIMAI_DATA",
        help="A data folder whose dictionary, graph and vectors to use. It is not changed.",
    ),
]


@evaluate.command()
def events(
    files: FilesArgument,
    level: Annotated[
        list[Level] | None,
        typer.Option(help="What to score. May be repeated.", show_default="each that has labels"),
    ] = None,
    whole_feed: Annotated[
        bool, typer.Option("--whole-feed", help="Every article was judged: one with no label is alone.")
    ] = False,
    runs: Annotated[
        int, typer.Option(min=1, metavar="N", help="Feed the articles in N runs, and report id stability.")
    ] = 1,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help='Lines of {"a": ID, "b": ID, "same": true} to score.')
    ] = None,
    report: ReportOption = None,
    baselines: BaselinesOption = True,
    data: KnowledgeOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """B-cubed precision, recall and F1 of events and of stories, against the fields `event` and `story`.

    --field event=NAME or --field story=NAME names another field.

    A label is a number or a text, and may be blank. By default the means are over
    the labelled articles; with --whole-feed, over those that have company in the
    labels or in what was found. At the level of stories, an event in no story
    counts as one, so score months-long `event` labels with --level story.

    A group is coherent if four articles in five have one label. Stability is the
    share of the (article, id) pairs shown before the last run that hold after it;
    an id that redirects counts half. The baselines are the event paper's recipe
    and LDA, both told the number of groups.

    A JSON line has level, method, whole_feed, b_cubed, coherent, groups,
    true_groups, largest, pairs, stability, merges and splits.
    """
    from shimai_app.cli.keyphrase_input import optional_folder
    from shimai_app.evaluation.labels import read_labelled, read_pairs

    if report:
        _check_report_path(report, [*files, pairs] if pairs else files)
    users = optional_folder(data)
    articles = read_labelled(files, read_options(field, encoding))
    judged = read_pairs(pairs, [each.given_id for each in articles]) if pairs else []
    _say(_count_of_labels(articles, whole_feed))

    from shimai_app.evaluation.event_experiment import Experiment, evaluate_events
    from shimai_app.evaluation.report import levels_report
    from shimai_app.evaluation.result_tables import print_levels

    experiment = Experiment(
        levels=level or (), whole_feed=whole_feed, pairs=judged, runs=runs, baselines=baselines
    )
    results = evaluate_events(articles, experiment, users)
    if report:
        _save_report(levels_report(results, [file.name for file in files]), report)
    if as_json:
        write_json_lines(results)
    else:
        print_levels(results)


@evaluate.command()
def retrieval(
    files: FilesArgument,
    level: Annotated[Level, typer.Option(help="Whose queries to try.")] = Level.EVENT,
    engine: Annotated[
        list[Engine] | None,
        typer.Option(help="A BM25 engine. May be repeated.", show_default="embedded, rank-bm25"),
    ] = None,
    report: ReportOption = None,
    baselines: BaselinesOption = True,
    data: KnowledgeOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """How well queries made from 80% of the articles find each labelled event in the rest.

    Labels are in the fields `event` and `story`, and categories in `topic`; --field event=NAME names another.

    A hash of the id sets the unseen fifth aside. Each true event gets the first
    three queries of the group that holds most of it, run as a ranked OR. Compare
    methods by R-precision, since an event's size caps P@10 and R@10. The gap is
    how far a query's shown precision is from its precision on the unseen
    articles.

    The baselines are the event paper's recipe (also without its noise filter, and
    without its logarithm) and LDA, which are told the number of events; and
    titles, which is told each event's articles. The engine `elasticsearch` makes
    and removes indices of its own on the server in SHIMAI_ELASTICSEARCH_URL.

    A JSON line has engine, method, scope (overall, category or event), name,
    events, unseen, scores, gap and, for an event, queries.
    """
    from shimai_app.cli.keyphrase_input import optional_folder
    from shimai_app.evaluation.labels import read_labelled

    if report:
        _check_report_path(report, files)
    users = optional_folder(data)
    articles = read_labelled(files, read_options(field, encoding))
    engines = [each.value for each in dict.fromkeys(engine or [Engine.EMBEDDED, Engine.RANK_BM25])]

    from shimai_app.evaluation.report import retrieval_report
    from shimai_app.evaluation.result_rows import rows_of
    from shimai_app.evaluation.result_tables import print_retrieval
    from shimai_app.evaluation.retrieval_experiment import evaluate_retrieval

    comparison = evaluate_retrieval(articles, level, engines, users, baselines, _say)
    rows = rows_of(comparison)
    if report:
        _save_report(retrieval_report(comparison, rows, [file.name for file in files]), report)
    if as_json:
        write_json_lines(rows)
    else:
        print_retrieval(comparison, rows)


evaluate.command()(keyphrases)


def _check_report_path(report: Path, files: list[Path]) -> None:
    """Before the minutes of work that a slip would waste."""
    if not can_be_a_file(report):
        raise ShimaiError(f"cannot write the report to {report}; name a file in a folder that exists")
    if is_among(report, files):
        raise ShimaiError(f"the report would replace the input {report}; name another file")


def _save_report(page: str, report: Path) -> None:
    """Call it before printing, as a reader such as `head` may end the command at its first line."""
    save([page.encode(errors="replace")], report)


def _count_of_labels(articles: list[Labelled], whole_feed: bool) -> str:
    events = sum(each.event is not None for each in articles)
    stories = sum(each.story is not None for each in articles)
    count = f"Of {len(articles):,} articles, {events:,} have an event label and {stories:,} a story label."
    is_partial = 0 < max(events, stories) < len(articles) and not whole_feed
    return f"{count} If the rest are known to be alone, add --whole-feed." if is_partial else count


def _say(message: str) -> None:
    typer.echo(message, err=True)


@app.command()
def fit(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FEED...", help="Each file is one feed, with every article judged."),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", show_default="the data folder's knowledge/weights.json"
        ),
    ] = None,
    data: DataOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the weights that decide events and stories to your own labels, in the fields `event` and `story`.

    Each feed is scored with weights fitted on the others, and with the built-in ones.

    Without any one feed, the rest must hold 200 pairs of like articles that
    belong together and 200 that do not. A JSON line has feed, weights, event,
    coherent and story.
    """
    from shimai.evaluation import weight_fitting
    from shimai.events.weights import SHIPPED, shipped_weights
    from shimai.networks import encoded
    from shimai_app.cli.keyphrase_input import optional_folder
    from shimai_app.evaluation.fitting import feed_of, try_weights
    from shimai_app.evaluation.labels import NO_LABELS, read_labelled
    from shimai_app.evaluation.result_tables import print_trials

    if len({file.resolve() for file in files}) < max(len(files), 2):
        raise ShimaiError("name two feeds or more, each once, so that each can be left out and scored")
    if output:
        _check_output(output, files)
    labelled = [read_labelled([file], read_options(field, encoding)) for file in files]
    for file, articles in zip(files, labelled, strict=True):
        if not any(each.event for each in articles):
            raise ShimaiError(f"{file}: {NO_LABELS}")

    users = optional_folder(data) if output else DataFolder(data)  # which may be new
    feeds = [feed_of(articles, users) for articles in labelled]
    # The built-in weights were fitted on the feeds that replace them, so their figures there say nothing.
    built_in = {} if output and output.resolve() == SHIPPED.resolve() else {"built-in": shipped_weights()}
    trials = []
    for file, articles, feed in zip(files, labelled, feeds, strict=True):
        print(f"Fitting without {file.name}.", file=sys.stderr)
        candidates = {
            "fitted on the others": weight_fitting.fit([other for other in feeds if other is not feed]),
            **built_in,
        }
        trials += [
            try_weights(weights, articles, users, (file.name, name)) for name, weights in candidates.items()
        ]
    if as_json:
        write_json_lines(trials)
    else:
        print_trials(trials)

    print("Fitting on all feeds.", file=sys.stderr)
    if output is None:
        output = DataFolder(data).weights
        output.parent.mkdir(parents=True, exist_ok=True)
    save([encoded(weight_fitting.fit(feeds))], output)


def _check_output(output: Path, feeds: list[Path]) -> None:
    """Before the work, which takes minutes."""
    if not can_be_a_file(output):
        raise ShimaiError(f"cannot write {output}: name a file in a folder that exists")
    if is_among(output, feeds):
        raise ShimaiError(f"cannot write {output}: it is one of the feeds")
