"""`shimai evaluate keyphrases`."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from shimai.errors import ShimaiError
from shimai_app.cli.input_options import EncodingOption, FieldOption, FilesArgument, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines

if TYPE_CHECKING:
    from shimai.articles import RawRecord
    from shimai.evaluation.keyphrases.experiments import Group

_METHOD_WIDTH = 36


def keyphrases(
    files: FilesArgument,
    top: Annotated[
        list[int] | None,
        typer.Option(min=1, metavar="K", help="A cut-off. May be repeated.", show_default="5, 10, 15, 20"),
    ] = None,
    baselines: Annotated[bool, typer.Option(help="Run the paper's baselines and jieba's two.")] = True,
    ablations: Annotated[bool, typer.Option(help="Change one of KGRank's settings at a time.")] = True,
    data: DataOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Precision, recall and F1 against the field `keyphrases` (or --field keyphrases=NAME).

    The field is a list, or a text whose phrases are parted by commas, semicolons, 、 or |.

    Scores are micro-averaged. A phrase is right if it equals a gold one after
    folding case, width and script, and stemming English. A method that gives too
    few phrases is charged for the empty places.

    The baselines are TF-IDF, PTF-POS (frequency over first position), SingleRank,
    ExpandRank, SCCooccurrence and SCWiki; and, after `pip install jieba`, its
    extract_tags and textrank.
    """
    from shimai.evaluation.keyphrases.experiments import GoldArticle, evaluate_keyphrases
    from shimai.evaluation.keyphrases.measure import CUTOFFS
    from shimai_app.cli.keyphrase_input import optional_folder, read_articles

    folder = optional_folder(data)
    articles = [
        GoldArticle(article.title, article.content, _gold_phrases(record))
        for record, article in read_articles(files, read_options(field, encoding))
    ]
    labelled = [article for article in articles if article.keyphrases]
    if not labelled:
        raise ShimaiError("No article has gold phrases. Name their field with --field keyphrases=NAME.")
    typer.echo(f"{len(labelled):,} of {len(articles):,} articles have gold phrases.", err=True)
    cutoffs = sorted(set(top or CUTOFFS))
    wanted: dict[Group, bool] = {"kgrank": True, "baseline": baselines, "ablation": ablations}
    results = evaluate_keyphrases(labelled, folder, cutoffs, [group for group in wanted if wanted[group]])
    if as_json:
        write_json_lines(results)
        return
    # Rows are printed as they finish, so the widths are fixed.
    _print_row("method", [f"{f'P@{k}':>5} {f'R@{k}':>5} {f'F1@{k}':>5}" for k in cutoffs])
    for result in results:
        _print_row(result.method, [f"{s.precision:.3f} {s.recall:.3f} {s.f1:.3f}" for s in result.scores])


def _print_row(method: str, cells: list[str]) -> None:
    print(method.ljust(_METHOD_WIDTH), "   ".join(cells), flush=True)


def _gold_phrases(record: "RawRecord") -> list[str]:
    from streams.parsing import fields_of

    value = fields_of(record).get("keyphrases") or []
    phrases = re.split("[,;，；、|]", value) if isinstance(value, str) else value
    if not (isinstance(phrases, list) and all(isinstance(phrase, str) for phrase in phrases)):
        raise ShimaiError(f"{record.source}: the keyphrases are neither a text nor a list of texts.")
    return [phrase.strip() for phrase in phrases if phrase.strip()]
