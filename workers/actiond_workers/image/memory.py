"""The process-wide settings that keep a long-lived image worker small."""

import ctypes
import platform
from functools import cache

import pyvips

_M_MMAP_THRESHOLD = -3


@cache
def keep_memory_low() -> None:
    # libvips would keep every decoded image, and its file open, in case it is asked for again.
    pyvips.cache_set_max(0)
    # Each thread adds about 25 MiB, and the pool already has a process for each core.
    pyvips.concurrency_set(1)
    if platform.libc_ver()[0] == "glibc":
        # Left to adapt, this threshold rises until freed pixel buffers stay in the heap between
        # actions.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 128 * 1024)
