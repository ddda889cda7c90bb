"""`shimai kibana`."""

from pathlib import Path
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai_app.cli.saving import save

app = typer.Typer()


@app.command()
def kibana(
    url: Annotated[
        str | None, typer.Option("--url", envvar="SHIMAI_KIBANA_URL", help="Kibana's address.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write them to this NDJSON file (or -) instead, to import by hand."
        ),
    ] = None,
) -> None:
    """Install the data views and dashboards in Kibana.

    The dashboards are Hotspots, Event explorer, Story and Event, in the format of
    Kibana 8.9, and replace earlier copies. It logs in as SHIMAI_ELASTICSEARCH_*
    say. Only the outlets panel follows the time picker. In Discover, sort by
    _score to see the best matches first.
    """
    from indexer.elastic.settings import ServerSettings
    from indexer.kibana.install import install
    from indexer.kibana.saved_objects import saved_objects
    from shimai.environment import read_environment

    settings = read_environment(ServerSettings)
    if output is not None:
        save([saved_objects(settings.prefix)], output)
    elif url:
        print(*install(url, settings), sep="\n")
    else:
        raise ShimaiError("name Kibana with --url or SHIMAI_KIBANA_URL, or a file to write with --output")
