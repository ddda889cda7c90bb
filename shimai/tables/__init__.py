"""The tables that come with the package. `python -m build_tables` makes them; NOTICE.txt credits them."""

from pathlib import Path

from cramjam import DecompressionError, zstd

from shimai.errors import ShimaiError

TABLES = Path(__file__).parent


def table_path(name: str) -> Path:
    return TABLES / f"{name}.zst"


def read_table(name: str) -> memoryview:
    path = table_path(name)
    try:
        return memoryview(zstd.decompress(path.read_bytes())).toreadonly()
    except (OSError, DecompressionError) as error:
        raise ShimaiError(f"Cannot read {path}: {error}. Install Shimai again to get it.") from error
