"""Keeps a busy worker small. Left alone, glibc holds on to room for the largest request that each thread has seen."""

import ctypes
import gc
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
# A call leaves no cycles behind, so Python's usual 700 would only scan each chart again and again.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def limit_heap() -> None:
    """Call before any thread starts."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)  # Python's threads take turns anyway.
        mallopt(_M_MMAP_THRESHOLD, 512 << 10)  # A large body goes back to the system when it is freed.
        mallopt(_M_TRIM_THRESHOLD, 4 << 20)  # A usual one leaves its room for the next.
