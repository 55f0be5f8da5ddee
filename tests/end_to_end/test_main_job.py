import json
import re
import shutil
import subprocess
from pathlib import Path

import pyvips

from tests.support.service import wait_until

ROOT = Path(__file__).parents[2]


def paste(line, service):
    line = line.replace("localhost:8000", f"localhost:{service.port}")
    done = subprocess.run(line, shell=True, cwd=service.folder, capture_output=True, check=True)
    return [json.loads(data) for data in re.findall(rb"^data: (.*)$", done.stdout, re.MULTILINE)]


def readme_line(containing):
    lines = (ROOT / "README.md").read_text().splitlines()
    return next(line for line in lines if line.startswith("curl") and containing in line)


def statuses(events):
    return list(dict.fromkeys(each["actionStatus"] for each in events if "actionStatus" in each))


def test_the_readmes_upload_streams_to_thumbnails(serve, tmp_path):
    pyvips.Image.gaussnoise(1200, 800).cast("uchar").write_to_file(tmp_path / "photo.jpg")
    service = serve()
    events = paste(readme_line("/images"), service)
    assert statuses(events) == [
        "PotentialActionStatus",
        "ActiveActionStatus",
        "CompletedActionStatus",
    ]
    assert any("superEvent" in event for event in events)
    downloads = [
        service.http.get(thumbnail["contentUrl"]).content
        for thumbnail in events[-1]["result"]["object"]["thumbnail"]
    ]
    assert [pyvips.Image.new_from_buffer(each, "").width for each in downloads] == [940, 640, 320]


def test_the_readmes_function_is_the_example_and_streams(serve, tmp_path):
    example = ROOT / "workers" / "examples" / "tasks.py"
    shown = re.search(r"```python\n# tasks.py\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert shown[1] in example.read_text()
    shutil.copy(example, tmp_path)
    events = paste(readme_line("/counts"), serve("tasks.py"))
    assert next(each["progress"]["value"] for each in events if "progress" in each) == 20
    assert events[-1]["result"] == {"counted": 5}


def test_every_accepted_action_completes_after_kill_9_of_every_process(serve, tmp_path):
    (tmp_path / "gated.py").write_text(
        "import os\n"
        "from actiond import Context, action\n"
        "@action()\n"
        "def double(n: int, ctx: Context) -> int:\n"
        "    while not os.path.exists('open'):\n"
        "        ctx.sleep(0.05)\n"
        "    return 2 * n\n"
    )
    service = serve("gated.py", "--workers", "2")
    actions = [service.http.submit("/double", {"n": n}) for n in range(100)]
    wait_until(lambda: service.http.get("/queues/DoubleAction").json()["active"] == 2)
    service.kill()
    (tmp_path / "open").touch()
    service.start()
    assert [service.http.finished(each)["result"] for each in actions] == list(range(0, 200, 2))
