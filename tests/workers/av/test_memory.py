import subprocess
import sys

from tests.workers.av.recordings import record

MEASURE = """
import re, sys
from pathlib import Path
from actiond.testing import run
from actiond_workers.av import process_media
assert "result" in run(process_media, {"object": Path(sys.argv[1])}).action
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def peak_mib(path):
    return int(subprocess.check_output([sys.executable, "-c", MEASURE, path])) / 1024


def test_a_ten_times_longer_video_needs_no_more_memory(tmp_path):
    short, long = (
        peak_mib(record(tmp_path / "a.mkv", "mpeg4", "mp2", seconds=s, size=(480, 360), rate=16000))
        for s in (4, 40)
    )
    print(f"peak memory: {short:.0f} MiB for 4 s, {long:.0f} MiB for 40 s")
    assert long < short + 10  # The extra frames, if held, would be 89 MiB.
