import random
import subprocess
import sys

import pytest
import pyvips

from actiond import Canceled
from actiond_workers.image.steps import watched
from tests.workers.image.pictures import quarters, sizes

PEAK = """
import sys
from pathlib import Path
from actiond.testing import run
from actiond_workers.image import process_image

for _ in range(2):  # What one action leaves behind counts against the next.
    action = run(process_image, {"object": Path(sys.argv[1])}).action
    assert len(action["result"]["object"]["thumbnail"]) == 3
if sys.platform == "linux":  # Where ru_maxrss starts from the parent's.
    print(int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024)
else:
    import resource
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.parametrize(("bands", "orientation"), [(3, 6), (4, 1)])
def test_an_80_megapixel_tiff_needs_under_200_mib(tmp_path, bands, orientation):
    image = pyvips.Image.black(10_000, 8_000).new_from_image([90] * bands)
    image = image.copy(interpretation="srgb")
    image.set_type(pyvips.GValue.gint_type, "orientation", orientation)
    image.tiffsave(tmp_path / "big.tif", compression="packbits")
    peak = subprocess.check_output([sys.executable, "-c", PEAK, tmp_path / "big.tif"])
    assert int(peak) < 200 * 2**20


def test_a_tiff_of_one_large_compressed_strip_is_read(process, tmp_path):
    noise = pyvips.Image.new_from_memory(random.Random(1).randbytes(800**2), 800, 800, 1, "uchar")
    page = noise.replicate(10, 10)
    page.tiffsave(tmp_path / "scan.tif", compression="packbits", tile_height=page.height)
    assert sizes(process(tmp_path / "scan.tif"))[0] == (940, 940)


def test_progress_is_nested_and_every_step_ends(outcome):
    events = [data for kind, data in outcome(quarters(), "a.tif").events if kind == "progress"]
    last = {event["@id"]: event for event in events}
    parents = {
        event["description"]: last.get(event.get("superEvent"), {}).get("description")
        for event in last.values()
    }
    assert parents == {
        "processing the TIFF image": None,
        "converting to PNG": "processing the TIFF image",
        "decoding": "processing the TIFF image",
        "making thumbnails": "processing the TIFF image",
        "120 x 80": "making thumbnails",
    }
    assert all("endDate" in event for event in last.values())


class CanceledEvent:
    """A ProgressEvent whose attempt is canceled as soon as its step has begun."""

    def emit_event(self, description):
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def progress(self, percent):
        raise Canceled


def test_a_cancel_stops_libvips_in_the_middle_of_its_work():
    endless = pyvips.Image.black(10_000, 10**7).sin().zoom(100, 1)
    with pytest.raises(Canceled), watched(endless, CanceledEvent(), "adding up") as image:
        image.avg()
