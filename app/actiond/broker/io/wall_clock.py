"""Reads the system's time for the engine, and notices when the clock was set."""

import sys
import time

# Nobody can set this clock, and it counts the time that the machine sleeps.
if sys.platform == "linux":
    _STEADY = time.CLOCK_BOOTTIME
else:
    _STEADY = time.CLOCK_MONOTONIC

# A smaller difference may be only a pause between the readings of the two clocks.
_SMALLEST_STEP = 0.5


class WallClock:
    def __init__(self) -> None:
        self._offset = time.time() - time.clock_gettime(_STEADY)

    def read(self) -> tuple[float, float]:
        """Return the Unix time, and the seconds by which it was stepped since the last reading."""
        now = time.time()
        step = now - time.clock_gettime(_STEADY) - self._offset
        if abs(step) < _SMALLEST_STEP:
            return now, 0.0
        self._offset += step
        return now, step
