"""What the parts share: the input, scratch space, the command, and one store of the whole input."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.meter import Meter
from shimai.articles import Article
from shimai.folder import DataFolder
from shimai_app.cli.keyphrase_input import read_articles
from streams.files import ReadOptions

SHIMAI = Path(sys.executable).with_name("shimai")
SMALL = 1_000


def shimai(*arguments: str | Path) -> None:
    done = subprocess.run([SHIMAI, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise RuntimeError(f"`shimai {arguments[0]}` exited with {done.returncode}: {done.stderr}")


def spread(articles: Sequence[Article], most: int) -> list[Article]:
    """A sample at even steps, so that it holds long and short articles as the whole does."""
    size = min(most, len(articles))
    return [articles[step * len(articles) // size] for step in range(size)]


class Store(NamedTuple):
    folder: DataFolder
    making: Meter


class Bench:
    def __init__(self, file: Path, scratch: Path, scale: int) -> None:
        self.file, self.scale, self._scratch = file, scale, scratch
        self.articles = [article for _, article in read_articles([file], ReadOptions())]

    def __str__(self) -> str:
        length = sum(len(article.title) + len(article.content) for article in self.articles)
        count = len(self.articles)
        return f"`{self.file.name}`: {count:,} articles, of {length / count:,.0f} characters on average."

    def new_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def write(self, articles: Iterable[Article]) -> Path:
        path = self.new_directory() / "news.jsonl"
        with path.open("wb") as file:
            file.writelines(msgspec.json.encode(article) + b"\n" for article in articles)
        return path

    def load(self, file: Path) -> Store:
        folder = DataFolder(self.new_directory())
        with Meter() as meter:
            shimai("run", file, "--data", folder.root)
            shimai("events", "--all", "--json", "--data", folder.root)
        return Store(folder, meter)

    def warm_up(self) -> None:
        """Brings Shimai's files into the system's cache, so that reading them from disk is in no figure."""
        self.load(self.write(self.articles[:SMALL]))

    @cached_property
    def store(self) -> Store:
        return self.load(self.file)

    def copy_of_store(self) -> DataFolder:
        """For a part that adds articles, so that no part depends on which came before it."""
        return DataFolder(shutil.copytree(self.store.folder.root, self.new_directory() / "data"))
