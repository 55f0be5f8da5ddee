import shutil

from tests.service.test_serve import TASKS, refusal
from tests.support.service import Part


def test_a_backup_of_a_live_store_carries_on_elsewhere(serve, tmp_path):
    service = serve(TASKS)
    done = service.http.run("/counts/ada", {"steps": 0})
    service.http.post("/queues/CountAction/pause")
    waiting = service.http.submit("/counts/bob", {"steps": 0})
    assert Part(tmp_path, "backup", "copy.db").process.wait() == 0
    assert "exists" in refusal(tmp_path, "backup", "copy.db")
    (tmp_path / "restored").mkdir()
    shutil.move(tmp_path / "copy.db", tmp_path / "restored" / "store.sqlite")
    http = serve(TASKS, "--data", "restored").http
    assert http.current(done) == done
    http.post("/queues/CountAction/resume")
    assert http.finished(waiting)["result"] == {"counted": 0}


def test_a_folder_with_no_store_is_named(tmp_path):
    assert "no store in nowhere" in refusal(tmp_path, "backup", "copy.db", "--data", "nowhere")
