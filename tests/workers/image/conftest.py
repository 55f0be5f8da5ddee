"""Runs the image worker on a file, and opens what it made."""

import io

import pytest
from PIL import Image

from actiond.testing import run
from actiond_workers.image import process_image


@pytest.fixture
def runs():
    return []


@pytest.fixture
def outcome(tmp_path, runs):
    """Takes a path or a MediaObject as it is; writes bytes or a Pillow image to `name` first."""

    def outcome(source, name=None, save=None, **options):
        if isinstance(source, bytes):
            (tmp_path / name).write_bytes(source)
        elif isinstance(source, Image.Image):
            source.save(tmp_path / name, **(save or {}))
        runs.append(run(process_image, {"object": tmp_path / name if name else source, **options}))
        return runs[-1]

    return outcome


@pytest.fixture
def process(outcome):
    def process(*arguments, **options):
        action = outcome(*arguments, **options).action
        assert "error" not in action, action["error"]
        return action["result"]["object"]

    return process


@pytest.fixture
def refusal(outcome):
    def refusal(*arguments, **options):
        error = outcome(*arguments, **options).action["error"]
        assert error["name"] == "Abort", error
        return error["description"]

    return refusal


@pytest.fixture
def opened(runs):
    """Opens a MediaObject of the latest run."""
    return lambda media: Image.open(io.BytesIO(runs[-1].path_of(media).read_bytes()))
