"""What Linux shows of this process in `ps` and /proc, which after a fork is still its parent's."""

import ctypes
import os
import struct
import sys
from pathlib import Path

_PR_SET_MM, _PR_SET_MM_MAP = 35, 14  # the one form of PR_SET_MM that needs no privilege
_MAP = struct.Struct("=12QIi")  # struct prctl_mm_map

_libc = ctypes.CDLL(None, use_errno=True)
_shown: list[ctypes.Array[ctypes.c_char]] = []  # the kernel reads them for as long as we live


def can_change() -> bool:
    """Not on macOS, nor in an emulator or a sandbox that refuses the call."""
    if sys.platform != "linux":
        return False
    try:
        _point_kernel_at(_stat_fields(48, 49, 50, 51))  # where it points already
    except OSError:
        return False
    return True


def show(command: list[str], environment: dict[str, str]) -> None:
    """Appear to have been started with these."""
    bounds = []
    for words in (command, [f"{name}={value}" for name, value in environment.items()]):
        text = b"".join(os.fsencode(word) + b"\0" for word in words)
        _shown.append(buffer := ctypes.create_string_buffer(text))
        bounds += [ctypes.addressof(buffer), ctypes.addressof(buffer) + len(text)]
    _point_kernel_at(bounds)
    Path("/proc/self/comm").write_bytes(os.fsencode(Path(command[0]).name))


def _point_kernel_at(bounds: list[int]) -> None:
    """`bounds` are the start and end of the command line, then of the environment."""
    *code_and_data, heap, stack = _stat_fields(26, 27, 45, 46, 47, 28)
    _libc.sbrk.restype = ctypes.c_void_p
    heap_end = _libc.sbrk(ctypes.c_long(0))
    same_vector_and_program = (0, 0, -1)
    layout = _MAP.pack(*code_and_data, heap, heap_end, stack, *bounds, *same_vector_and_program)
    long = ctypes.c_ulong
    if _libc.prctl(_PR_SET_MM, long(_PR_SET_MM_MAP), layout, long(len(layout)), long(0)):
        raise OSError(ctypes.get_errno(), "cannot set this process's command line")


def _stat_fields(*numbers: int) -> list[int]:
    """They are numbered as in proc_pid_stat(5)."""
    from_third = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
    return [int(from_third[number - 3]) for number in numbers]
