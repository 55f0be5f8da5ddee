from actiond.model.limits import Limits
from actiond.pool.options import PoolOptions
from actiond.service.reload import Sources
from tests.support.service import wait_until

CODE = """
from pathlib import Path
from actiond import Context, Worker, action

class Greeter(Worker):
    @action()
    def greet(self, ctx: Context, slow: bool = False):
        while slow and not Path("release").exists():
            ctx.sleep(0.01)
        return [{version}, self.config["word"]]
"""


def test_reload_replaces_the_pools_alone_and_outlasts_broken_code(serve, tmp_path):
    code, config = tmp_path / "tasks.py", tmp_path / "config.toml"
    code.write_text(CODE.format(version=1))
    config.write_text("Greeter.word = 'hi'")
    service = serve("tasks.py", "--reload", "--config", config, "--workers", 1)
    http, parts = service.http, [service.part("broker"), service.part("gateway")]
    slow = http.submit("/greet", {"slow": True})
    http.active(slow)

    code.write_text("def broken(:")
    wait_until(lambda: "SyntaxError" in service.log)
    waiting = http.submit("/greet")
    code.write_text(CODE.format(version=2))
    assert http.finished(waiting)["result"] == [2, "hi"]
    config.write_text("Greeter.word = 'yo'")
    wait_until(lambda: http.run("/greet")["result"] == [2, "yo"])

    (tmp_path / "release").touch()
    assert http.finished(slow)["result"] == [1, "hi"]
    assert service.log.count("SyntaxError") == 1 and "restarting a component" not in service.log
    assert [service.part("broker"), service.part("gateway")] == parts
    assert "watchfiles" not in service.log
    assert service.stop() == 0


def test_only_the_projects_own_code_is_watched(tmp_path):
    for folder in ("data", "env"):
        (tmp_path / folder).mkdir()
    (tmp_path / "env/pyvenv.cfg").touch()
    pool = PoolOptions(str(tmp_path / "tasks.py"), "", 1, Limits())
    sources = Sources([pool], tmp_path / "data")
    for name in ("data/a.py", "env/a.py", "notes.txt"):
        (tmp_path / name).touch()
    assert not any(sources.changed() for _ in range(3))
    (tmp_path / "new").mkdir()
    for text in ("a = 1", "a = 2"):
        (tmp_path / "new/helper.py").write_text(text)
        wait_until(sources.changed, 5)


def test_a_file_in_a_package_is_reloaded_when_a_package_above_it_changes(tmp_path):
    (inner := tmp_path / "shop" / "jobs").mkdir(parents=True)
    for path in (inner / "__init__.py", inner / "tasks.py", inner.parent / "__init__.py"):
        path.touch()
    sources = Sources([PoolOptions(str(inner / "tasks.py"), "", 1, Limits())])
    (inner.parent / "prices.py").write_text("TAX = 2")
    wait_until(sources.changed, 10)
