"""`shimai graph` and `shimai vectors`."""

from pathlib import Path
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines

app = typer.Typer()
graph_app = typer.Typer(
    help="Import a knowledge graph for KGRank, or look into the one in use.", no_args_is_help=True
)
app.add_typer(graph_app, name="graph")

vectors_app = typer.Typer(
    help="Use your own word vectors in place of the learned ones.", no_args_is_help=True
)
app.add_typer(vectors_app, name="vectors")


@graph_app.command("import")
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="N-Triples, Turtle, Wikidata JSON, TSV triples or Wikipedia XML; plain, gz, bz2 or xz."
        ),
    ],
    data: DataOption = DEFAULT_DATA,
    as_json: JsonOption = False,
) -> None:
    """Replace the imported graph with these files. The built-in places and names are kept.

    A file's ending gives its format: .nt or .ttl for RDF; .tsv for subject,
    predicate and object in UTF-8, where 别名, 类型 and 描述 give an alias, a
    class and an abstract; .json, .jsonl or .ndjson for Wikidata, which may be cut
    short; .xml for a MediaWiki export. Chinese, English and untagged labels and
    abstracts are kept, and other literals are not. Subclasses are not followed,
    and wiki templates are dropped.

    Entities with the same title are one, in either script. Redirects, owl:sameAs
    and Wikidata's links to Wikipedia merge entities too; a shared label does not.
    Labels of people, places and organisations are then recognised in articles.

    The old graph stays until the new one is whole. Workers take it up at their
    next snapshot or restart, and stored articles are not analysed again. Sorting
    uses SQLITE_TMPDIR or TMPDIR, so for a large dump point that at a disk.

    Limits: 2³¹ entities, 500,000 predicates and 32 MiB a line. A name has up to
    100 characters and keeps its 8 likeliest entities. An abstract keeps 600
    characters.
    """
    from shimai.knowledge.importing import import_graph

    import_graph(DataFolder(data), files, lambda line: typer.echo(line, err=True))
    info(data, as_json)


@graph_app.command()
def info(data: DataOption = DEFAULT_DATA, as_json: JsonOption = False) -> None:
    """Count what the graph in use holds, and what has been learned from the stream."""
    from shimai.knowledge.inspection import overview

    figures = overview(DataFolder(data))
    if as_json:
        write_json_lines([figures])
        return
    for name, value in figures.items():
        shown = ", ".join(value) if isinstance(value, tuple) else f"{value:,}"
        typer.echo(f"{name.replace('_', ' '):<20}{shown}")


@graph_app.command()
def show(
    name: Annotated[str, typer.Argument(help="A name, in either script and any case.")],
    data: DataOption = DEFAULT_DATA,
    edges: Annotated[int, typer.Option(min=0, help="The most edges to list for an entity.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """Show the entities that a name may stand for, with their priors, abstracts and edges."""
    from shimai.knowledge.inspection import entities_named

    entities = entities_named(DataFolder(data), name, edges)
    if as_json:
        write_json_lines(entities)
        return
    if not entities:
        raise ShimaiError(f"The graph has nothing named {name!r}.")
    for entity in entities:
        kind = entity.kind or "kind unknown"
        typer.echo(f"{entity.label}  ({kind}, prior {entity.prior:.2f}, edges {entity.degree:,})")
        if entity.abstract:
            typer.echo(f"  {entity.abstract}")
        for subject, predicate, target in entity.edges:
            typer.echo(f"    {subject} —{predicate}→ {target}")


@vectors_app.command()
def load(
    file: Annotated[Path, typer.Argument(help="word2vec binary (.bin), gensim KeyedVectors (.kv), or text.")],
    data: DataOption = DEFAULT_DATA,
    limit: Annotated[
        int, typer.Option(min=1, help="Keep this many words from the top of the file.")
    ] = 500_000,
) -> None:
    """Copy word vectors into the data folder. No more are then trained.

    Text may have word2vec's header line or, like GloVe, none. fastText's .bin is
    not read. A .kv file that refers to anything but KeyedVectors and numpy arrays
    is refused without being run.
    """
    from shimai.knowledge.vector_files import import_vectors

    words, dimensions = import_vectors(DataFolder(data), file, limit).matrix.shape
    typer.echo(f"Loaded {words:,} vectors of {dimensions} dimensions.")


@vectors_app.command()
def unload(data: DataOption = DEFAULT_DATA) -> None:
    """Go back to vectors learned from the stream."""
    from shimai.knowledge.vectors import vectors_path

    vectors_path(DataFolder(data)).unlink(missing_ok=True)
    typer.echo("Vectors will be learned from the stream.")
