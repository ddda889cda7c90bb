"""Settings for each of Shimai's own processes."""

import gc
import os

# Imports and analysis make many objects and few cycles. Python's 700 has the collector walk them for nothing.
OBJECTS_BETWEEN_COLLECTIONS = 400_000
# Until it has freed a block this large, glibc gives arrays back and faults them in again for each batch.
REUSED_BYTES = 16 << 20


def tune_memory() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    bytes(REUSED_BYTES)


def one_blas_thread() -> None:
    """Call it before numpy loads; children inherit it. More threads would only fight the other processes."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"
