"""What a library would cost in place of each piece that is written here, as a share of a small run."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
from selectolax.lexbor import LexborHTMLParser
from sklearn.cluster import KMeans

from benchmarks.bench import SMALL, Bench
from benchmarks.table import Row
from shimai.kgrank.clusters import MOST_CLUSTERED, kmeans
from shimai.knowledge.arrayfile import map_arrays, write_arrays
from shimai.knowledge.learning import DIMENSIONS
from streams.markup import without_markup

CALLS = 200
# As the smaller public sets of word vectors have.
VECTORS = (200_000, 300)
# A twentieth of the markup that an article may have.
UNCLOSED_TAGS = 20_000


def rows(bench: Bench) -> Iterator[Row]:
    articles = bench.articles[:SMALL]
    run = bench.load(bench.write(articles)).making.seconds

    def row(feature: str, ours: Callable[[], object], library: str, theirs: Callable[[], object]) -> Row:
        own, other = _seconds(ours), _seconds(theirs)
        beside = f"{library} {other:.3f} s, **{(other - own) / run:+.0%}** of a run"
        return Row(feature, "Python", len(articles), f"{own:.3f} s", beside)

    def imports(modules: str) -> Callable[[], object]:
        return lambda: subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)

    yield row("k-means: starting", imports("scipy.sparse"), "scikit-learn", imports("sklearn.cluster"))
    points = np.random.default_rng(0).normal(size=(CALLS, MOST_CLUSTERED, DIMENSIONS))
    yield row(
        f"k-means: {CALLS} articles' keyterms",
        lambda: [kmeans(each, 4) for each in points],
        "scikit-learn",
        lambda: [KMeans(4, init=each[:4], n_init=1).fit(each) for each in points],
    )

    folder, vectors = bench.new_directory(), np.ones(VECTORS, np.float32)
    write_arrays(folder / "ours", "vectors", {"vectors": vectors})
    np.savez(folder / "theirs.npz", vectors=vectors)
    yield row(
        f"opening {VECTORS[0]:,} word vectors",
        lambda: map_arrays(folder / "ours", "vectors", "")["vectors"],
        "numpy's npz",
        lambda: np.load(folder / "theirs.npz")["vectors"],
    )

    page = "<div>" * UNCLOSED_TAGS + "正文</div>"
    feature = f"one page of {UNCLOSED_TAGS:,} unclosed tags"
    yield row(feature, lambda: without_markup(page), "selectolax", lambda: LexborHTMLParser(page).text())


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
