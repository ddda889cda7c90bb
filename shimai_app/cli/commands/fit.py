"""`shimai fit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai_app.cli.input_options import EncodingOption, FieldOption, read_options
from shimai_app.cli.options import DEFAULT_DATA, DataOption, JsonOption
from shimai_app.cli.output import write_json_lines
from shimai_app.cli.saving import can_be_a_file, is_among, save

app = typer.Typer()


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
    from shimai.evaluation import fitting
    from shimai.events.weights import SHIPPED, shipped_weights
    from shimai.networks import encoded
    from shimai_app.cli.keyphrase_input import optional_folder
    from shimai_app.evaluation.fitting import feed_of, try_weights
    from shimai_app.evaluation.labels import NO_LABELS, read_labelled
    from shimai_app.evaluation.tables import print_trials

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
            "fitted on the others": fitting.fit([other for other in feeds if other is not feed]),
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
    save([encoded(fitting.fit(feeds))], output)


def _check_output(output: Path, feeds: list[Path]) -> None:
    """Before the work, which takes minutes."""
    if not can_be_a_file(output):
        raise ShimaiError(f"cannot write {output}: name a file in a folder that exists")
    if is_among(output, feeds):
        raise ShimaiError(f"cannot write {output}: it is one of the feeds")
