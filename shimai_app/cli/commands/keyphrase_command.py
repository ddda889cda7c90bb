"""`shimai keyphrases`."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer

from shimai.kgrank.settings import DEFAULT, Clustering, Score, Settings
from shimai_app.cli.input_options import EncodingOption, FieldOption, FilesArgument, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.terminal import printable

if TYPE_CHECKING:
    from shimai.kgrank.explanation import Explanation

app = typer.Typer()

_PAPER = "The paper's settings"


@app.command()
def keyphrases(
    files: FilesArgument,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="Phrases for each article.")] = 10,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show score parts, clusters, links and graph paths.")
    ] = False,
    learn: Annotated[bool, typer.Option(help="Learn frequencies, vectors and names from the files.")] = True,
    data: DataOption = DEFAULT_DATA,
    field: FieldOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    score: Annotated[
        Score, typer.Option(help="`paper` is its exact score, over chains of nouns.", rich_help_panel=_PAPER)
    ] = DEFAULT.score,
    clustering: Annotated[
        Clustering, typer.Option(help="How keyterms are clustered.", rich_help_panel=_PAPER)
    ] = DEFAULT.clustering,
    clusters: Annotated[
        int | None,
        typer.Option(
            "--clusters", "-r", help="Keyterm clusters.", show_default="automatic", rich_help_panel=_PAPER
        ),
    ] = DEFAULT.clusters,
    hops: Annotated[
        int, typer.Option(help="h, the longest graph path; 0 for none.", rich_help_panel=_PAPER)
    ] = DEFAULT.hops,
    tau: Annotated[
        float, typer.Option(help="The least relatedness of a path to its cluster.", rich_help_panel=_PAPER)
    ] = DEFAULT.tau,
    alpha: Annotated[
        float, typer.Option(help="The most expanded nodes for each anchor.", rich_help_panel=_PAPER)
    ] = DEFAULT.alpha,
) -> None:
    """Rank each article's keyphrases with KGRank. Nothing is stored.

    It first learns from the first 2,000 articles, in memory, on top of what the
    data folder knows. A larger --top only adds to the end of a list.

    A JSON line has id and keyphrases, each with text and score. --explain adds
    each phrase's parts, which multiply to its score, and clusters, links and
    paths.
    """
    settings = Settings(
        score=score, clustering=clustering, clusters=clusters, hops=hops, tau=tau, alpha=alpha
    )

    from msgspec.structs import asdict

    from shimai.kgrank import explanation
    from shimai.kgrank.preparation import LEARNED_TEXTS, prepare
    from shimai.kgrank.ranker import KGRank
    from shimai.text.batches import batches
    from shimai_app.cli.keyphrase_input import optional_folder, read_articles

    folder = optional_folder(data)
    articles = (article for _, article in read_articles(files, read_options(field, encoding)))
    first = list(islice(articles, LEARNED_TEXTS if learn else 0))
    reader, knowledge = prepare(folder, [(article.title, article.content) for article in first])
    ranker = KGRank(knowledge, settings)
    for batch in batches(chain(first, articles)):
        documents = list(reader.read_all((article.title, article.content) for article in batch))
        rows: list[dict[str, object]]
        if explain:
            explanations = [explanation.explain(ranker, document, top) for document in documents]
            rows, shown = list(map(asdict, explanations)), (list(_explained(one)) for one in explanations)
        else:
            ranked = list(ranker.rank_all(documents, top))
            rows = [{"keyphrases": phrases} for phrases in ranked]
            shown = ([" · ".join(phrase.text for phrase in phrases)] for phrases in ranked)
        if as_json:
            write_json_lines({"id": article.id, **row} for article, row in zip(batch, rows, strict=True))
            continue
        for article, document, lines in zip(batch, documents, shown, strict=True):
            print(printable(f"{article.id}  {document.headline}"))
            for line in lines if any(lines) else ["(no keyphrases)"]:
                print("  " + printable(line))


def _explained(explanation: "Explanation") -> Iterator[str]:
    for phrase in explanation.keyphrases:
        parts = " × ".join(f"{name} {value:.3g}" for name, value in phrase.parts.items() if value != 1)
        yield f"phrase   {phrase.text}  {phrase.score:.3g} = {parts}"
    for cluster in explanation.clusters:
        yield "cluster  " + " · ".join(cluster)
    for link in explanation.links:
        evidence = f"prior {link.prior:.2f}, similarity {link.similarity:.2f}"
        yield f"link     {link.keyterm} → {link.entity}  {evidence}"
    for path in explanation.paths:
        steps = zip(path.predicates, path.nodes[1:], strict=True)
        walk = "".join(f" –{predicate}– {node}" for predicate, node in steps)
        yield f"path     {path.nodes[0]}{walk}  relatedness {path.relatedness:.2f}"
