"""Times Shimai's features through each interface, beside their peers, and prints a Markdown table."""

import argparse
import os
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.table import HEADER, hardware
from shimai.errors import ShimaiError

# Each is a module with `rows(bench)`. It is imported when its turn comes, as some need the test servers.
PARTS = {
    "run": "run",
    "keyphrases": "keyphrases",
    "workers": "workers",
    "commands": "commands",
    "search": "search",
    "http": "pages",
    "kafka": "searchable",
    "scale": "scale",
    "dense": "dense",
    "retention": "retention",
    "libraries": "libraries",
}
FEWEST_TO_SCALE = 100


def forget_deployment() -> None:
    """The user's own brokers, search server and webhook must get none of these articles."""
    for name in list(os.environ):
        if name.startswith("SHIMAI_") and not name.startswith("SHIMAI_TEST_"):
            del os.environ[name]


def print_part(name: str, bench: Bench) -> bool:
    """A part that fails does not cost the others their figures."""
    try:
        for row in import_module(f"benchmarks.{PARTS[name]}").rows(bench):
            print(row, flush=True)
    except (Exception, SystemExit):
        print(f"The part {name!r} failed.\n{traceback.format_exc()}", file=sys.stderr)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("file", type=Path, metavar="NEWS_FILE", help="any file that `shimai run` reads")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all if left out")
    parser.add_argument("--scale", type=int, default=150_000, metavar="N", help="articles in the scale part")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; the parts are {', '.join(PARTS)}")
    if arguments.scale < FEWEST_TO_SCALE:
        parser.error(f"--scale must be at least {FEWEST_TO_SCALE}, not {arguments.scale}")

    forget_deployment()
    with tempfile.TemporaryDirectory(prefix="shimai-benchmark-") as scratch:
        try:
            bench = Bench(arguments.file, Path(scratch), arguments.scale)
        except ShimaiError as error:
            sys.exit(str(error))
        print(hardware(), bench, HEADER, sep="\n\n", flush=True)
        bench.warm_up()
        finished = [print_part(name, bench) for name in arguments.parts or PARTS]
    sys.exit(0 if all(finished) else 1)


if __name__ == "__main__":
    main()
