CODE = """
from actiond import Worker, action

class Greeter(Worker):
    @action()
    def greet(self):
        return self.config

class Other(Worker):
    @action()
    def other(self):
        return self.config
"""


def test_a_table_that_no_class_reads_is_told_once_with_the_likely_name(serve, tmp_path):
    (tmp_path / "tasks.py").write_text(CODE)
    text = '[greter]\r\n[Elsewhere]\r\n[Other]\r\nword = "voilà"\r\n'
    (tmp_path / "mes réglages.toml").write_bytes(text.encode("utf-8-sig"))
    service = serve("tasks.py", "--config", "mes réglages.toml", "--workers", 2)
    assert service.http.run("/other")["result"] == {"word": "voilà"}
    slip, foreign = [line for line in service.log.splitlines() if "config table" in line]
    assert "warning" in slip and "did you mean [Greeter]?" in slip and "table=greter" in slip
    assert "info" in foreign and "table=Elsewhere" in foreign
