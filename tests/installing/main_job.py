"""Run by `check`, on a plain install: the README's two jobs, and every file that must ship."""

import re
import subprocess
import sys
from contextlib import contextmanager
from importlib.metadata import files
from pathlib import Path

import httpx
import pyvips

from actiond import Client


@contextmanager
def serving(*targets):
    command = ["actiond", "serve", *targets, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            printed = ""
            while not (address := re.search(r"(?<=is ready at )\S+", printed)):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield address[0], printed
        finally:
            process.terminate()
    assert process.returncode == 0


def check_files(checkout):
    installed = {str(path) for path in files("actiond")}
    for folder, package in (("app", "actiond"), ("workers", "actiond_workers")):
        command = ["git", "ls-tree", "-r", "--name-only", "HEAD", package]
        tracked = subprocess.check_output(command, cwd=checkout / folder, text=True).splitlines()
        assert tracked and not set(tracked) - installed, set(tracked) - installed
    tops = {path.split("/")[0] for path in installed if ".dist-info" not in path}
    assert tops == {"..", "actiond", "actiond_workers"}, tops  # `..` leads to the command


def check_own_function():
    with serving("tasks.py") as (url, _):
        headers = {"Accept": "text/event-stream"}
        stream = httpx.post(f"{url}/counts/ada", json={"steps": 1}, headers=headers, timeout=60)
        assert "event: progress" in stream.text and '"result":{"counted":1}' in stream.text
        for page in ("/ui", "/docs", "/openapi.json", "/metrics"):
            httpx.get(url + page, follow_redirects=True, timeout=60).raise_for_status()


def check_bundled_workers():
    photo = pyvips.Image.gaussnoise(800, 1200).cast("uchar").copy()
    photo.set_type(pyvips.GValue.gint_type, "orientation", 6)
    photo.set_type(pyvips.GValue.gstr_type, "exif-ifd0-Make", "Acme")
    photo.jpegsave("photo.jpg")
    Path("page.pdf").write_bytes(b"%PDF-1.7")
    with serving() as (url, printed), Client(url) as client:
        assert "[av]" in printed and "[document]" in printed, printed
        result = client.submit("ImageProcessingAction", object=Path("photo.jpg")).result(60)
        thumbnails = map(client.download, result["object"]["thumbnail"])
        widths = [pyvips.Image.new_from_file(str(path)).width for path in thumbnails]
        assert widths == [940, 640, 320]
        assert "Acme" in [fact["value"] for fact in result["object"]["exifData"]]
        headers, upload = {"Prefer": "wait=60"}, {"object": Path("page.pdf").read_bytes()}
        refusal = httpx.post(f"{url}/images", files=upload, headers=headers, timeout=70).text
        assert "actiond[image]" in refusal, refusal


check_files(Path(sys.argv[1]))
check_own_function()
check_bundled_workers()
