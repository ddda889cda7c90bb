import subprocess
import sys
from pathlib import Path

from shimai_app.cli.commands.server_commands import SAMPLE
from tests.agents.driving import PATIENCE
from tests.servers.hosting import skip_if_quick


def test_the_benchmark_prints_the_rows_of_the_parts_that_were_named():
    skip_if_quick()
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", SAMPLE, "run", "search", "scale", "dense", "--scale", "200"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    _, _, *lines = (line for line in done.stdout.splitlines() if line.startswith("|"))
    table = ([cell.strip() for cell in line[1:-1].split("|")] for line in lines)
    rows = {feature: cells for feature, *cells in table}

    _, articles, _, peer, memory = rows["`run`, then `events --all --json`"]
    assert int(articles) == len(SAMPLE.read_bytes().splitlines())
    assert "extract_tags" in peer
    assert memory.endswith(" MB")
    assert "rank-bm25" in rows["search for a headline, p95"][3]
    assert rows["generated archive: last tenth"][1] == "200"
    assert rows["dense week: POST, until searchable"][2].endswith(" a second")
    assert not any(feature.startswith("keyphrases") for feature in rows)
