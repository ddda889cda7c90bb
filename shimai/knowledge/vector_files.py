"""Word vectors that the user brings, which then replace the learned ones."""

import pickle
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from shimai.errors import ShimaiError
from shimai.folder import DataFolder
from shimai.knowledge.arrayfile import write_arrays
from shimai.knowledge.formats.lines import READ_ERRORS, open_compressed, uncompressed_name
from shimai.knowledge.forms import spelling, stemmed_form
from shimai.knowledge.vectors import VECTORS_FORMAT, WordVectors, index_arrays, unit_rows, vectors_path
from shimai.text.normalise import without_invisibles

# A pickle can run any code, so a KeyedVectors file may refer to these alone.
_PICKLED_PARTS = frozenset(
    [("gensim.models.keyedvectors", "KeyedVectors"), ("numpy", "ndarray"), ("numpy", "dtype")]
    + [
        (f"numpy.{core}.{module}", name)
        for core in ("core", "_core")
        for module, name in (
            ("multiarray", "_reconstruct"),
            ("multiarray", "scalar"),
            ("numeric", "_frombuffer"),
        )
    ]
)


class _VectorsUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _PICKLED_PARTS:
            raise ValueError(f"it holds a {module}.{name}; save the vectors alone, with model.wv.save()")
        return super().find_class(module, name)


def import_vectors(folder: DataFolder, file: Path, limit: int) -> WordVectors:
    """Keep the file's first `limit` words, which by convention are the most frequent."""
    try:
        words, matrix = _read(file, limit)
    except (*READ_ERRORS, ValueError, AttributeError, pickle.UnpicklingError) as error:
        raise ShimaiError(
            f"Cannot read word vectors from {file}: {without_invisibles(str(error))}. A name ending in .bin "
            "is read as word2vec's binary format, .kv as gensim's KeyedVectors, and any other as text."
        ) from error
    if not matrix.size or not np.isfinite(matrix).all():
        raise ShimaiError(f"{file} has no vectors, or has values that are not finite numbers.")
    # Terms are stems. A stem takes the vector of its most frequent word, unless it is a word itself.
    spellings = [spelling(str(word).replace("_", " ")) for word in words]
    index = dict(index_arrays(spellings + list(map(stemmed_form, spellings))))
    index["vector_rows"] %= len(words)
    vectors = WordVectors({"vectors": unit_rows(matrix), **index})
    write_arrays(vectors_path(folder), VECTORS_FORMAT, vectors.arrays)
    return vectors


def _read(file: Path, limit: int) -> tuple[list[str], NDArray[np.float32]]:
    from gensim.models import KeyedVectors

    name = uncompressed_name(file)
    with open_compressed(file) as stream:
        if name.endswith(".kv"):
            return _read_keyed_vectors(file, stream, limit)
        header = stream.readline(100).split()
    if not header:
        raise ValueError("its first line is empty")
    binary = name.endswith(".bin")
    has_header = len(header) == 2 and all(map(bytes.isdigit, header))
    if binary and not has_header:
        raise ValueError("it does not begin with the number of words and of dimensions")
    # An absolute path, so that gensim never takes it for an address to fetch.
    loaded = KeyedVectors.load_word2vec_format(
        str(file.resolve()), binary=binary, no_header=not has_header, limit=limit, unicode_errors="replace"
    )
    # Rows after the last distinct word are padding.
    return loaded.index_to_key[: loaded.next_index], loaded.vectors[: loaded.next_index]


def _read_keyed_vectors(file: Path, stream: BinaryIO, limit: int) -> tuple[list[str], NDArray[np.float32]]:
    loaded = _VectorsUnpickler(stream).load()
    # gensim saves a large matrix in a file beside the pickle.
    matrix = loaded.vectors if hasattr(loaded, "vectors") else np.load(f"{file}.vectors.npy", mmap_mode="r")
    words = loaded.index_to_key[:limit]
    return words, np.asarray(matrix[: len(words)], np.float32)
