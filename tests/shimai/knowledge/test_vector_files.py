import pickle
from fractions import Fraction

import numpy as np
import pytest
from gensim.models import KeyedVectors
from typer.testing import CliRunner

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.knowledge.learning import learn_snapshot
from shimai.knowledge.loading import load_knowledge
from shimai.knowledge.vector_files import import_vectors
from shimai_app.cli.commands.knowledge_commands import app

WORDS = {"地震": [3, 4], "尼泊爾": [0, 2], "Hurricanes": [1, 0], "hurricanes": [-1, 0], "New_York": [0, -5]}

SAVERS = {
    "v.bin": lambda vectors, path: vectors.save_word2vec_format(path, binary=True),
    "v.bin.gz": lambda vectors, path: vectors.save_word2vec_format(path, binary=True),
    "v.vec": lambda vectors, path: vectors.save_word2vec_format(path),
    "glove.txt": lambda vectors, path: vectors.save_word2vec_format(path, write_header=False),
    "v.kv": lambda vectors, path: vectors.save(path),
    "large.kv": lambda vectors, path: vectors.save(path, separately=["vectors"]),
}


def saved(tmp_path, name):
    vectors = KeyedVectors(2)
    vectors.add_vectors(list(WORDS), np.array(list(WORDS.values()), np.float32))
    SAVERS[name](vectors, str(tmp_path / name))
    return tmp_path / name


@pytest.mark.parametrize("name", SAVERS)
def test_vectors_of_any_format_are_found_by_the_text_stages_terms(tmp_path, name):
    folder = DataFolder(tmp_path / "data")
    import_vectors(folder, saved(tmp_path, name), limit=100)
    vectors = load_knowledge(folder).vectors
    rows = [vectors.row(term) for term in ("地震", "尼泊尔", "hurrican", "new york")]
    assert vectors.matrix[rows] == pytest.approx(np.array([[0.6, 0.8], [0, 1], [1, 0], [0, -1]]))
    assert len(import_vectors(folder, tmp_path / name, limit=2)) == 2


def test_loaded_vectors_replace_learned_ones_until_they_are_unloaded(tmp_path):
    folder = DataFolder(tmp_path / "data")
    learn_snapshot(folder, 2, [("洪水", "洪水淹没村庄。")] * 5)
    CliRunner().invoke(app, ["vectors", "load", str(saved(tmp_path, "v.vec")), "--data", str(folder.root)])
    knowledge = load_knowledge(folder)
    assert knowledge.vectors.row("洪水") < 0 <= knowledge.vectors.row("地震")
    assert knowledge.with_snapshot(knowledge.snapshot).vectors is knowledge.vectors
    CliRunner().invoke(app, ["vectors", "unload", "--data", str(folder.root)])
    assert load_knowledge(folder).vectors.row("洪水") >= 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", b"", "first line is empty"),
        ("v.txt", b"just some prose\n", "Cannot read word vectors"),
        ("v.txt", b"words\nalone\n", "has no vectors"),
        ("v.txt", b"3 2\na 1 2\n", "Cannot read word vectors"),
        ("v.txt", b"2 2\na 1 2\nb 1 2 3\n", "Cannot read word vectors"),
        ("v.txt", b"1 2\na nan 2\n", "not finite"),
        ("v.bin", b"\x00\x01", "number of words"),
        ("v.kv", b"a 1 2\n", "Cannot read word vectors"),
        ("v.kv", pickle.dumps([1]), "Cannot read word vectors"),
        ("v.kv", pickle.dumps(Fraction(1, 2)), "holds a fractions.Fraction"),
    ],
)
def test_a_file_that_is_not_vectors_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ShimaiError, match=message):
        import_vectors(DataFolder(tmp_path), tmp_path / name, limit=100)
    assert load_knowledge(DataFolder(tmp_path)).vectors is None
