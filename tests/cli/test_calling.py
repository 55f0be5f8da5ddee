import io
import json
import subprocess
import sys

import pytest

from actiond.cli import main
from actiond.cli.client import remote
from tests.client import tasks
from tests.outbound.site import Site
from tests.support.service import free_port

KEY = "a-key-for-these-tests"


@pytest.fixture(scope="module")
def service(serve_for_module):
    options = ["--workers", 1, "--max-batch", 400, "--max-batch-size", "2MiB"]
    return serve_for_module(tasks.__file__, *options, env={"ACTIOND_API_KEY": KEY})


@pytest.fixture
def actiond(service, monkeypatch, capsys, tmp_path):
    """Run the command, check its exit status, and return its stdout and stderr."""
    monkeypatch.setenv("ACTIOND_URL", f"127.0.0.1:{service.port}")
    monkeypatch.setenv("ACTIOND_API_KEY", KEY)
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["actiond", *words])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as error:
            main()
        printed = capsys.readouterr()
        assert error.value.code == status, printed
        return printed

    return run


def test_values_are_converted_by_the_schema(actiond):
    words = ["count=7", "label=007", "urgent=yes", "sizes=1", "sizes=2", "dispatch.priority=3"]
    action = json.loads(actiond("submit", "TypedAction", *words, "--wait", "--json").out)
    assert (action["result"], action["dispatch"]) == ([7, "007", True, [1, 2]], {"priority": 3})
    printed = actiond("submit", "TypedAction", "count=1", "label=@@a=é", "--wait")
    assert json.loads(printed.out)[1] == "@a=é"


@pytest.mark.parametrize("name", ["urgent", "dispatch.delay"])
def test_an_empty_value_does_not_pass_for_an_absent_one(actiond, name):
    printed = actiond("submit", "TypedAction", "count=1", "label=a", f"{name}=", status=2)
    assert name.rpartition(".")[2] in printed.err


def test_an_empty_value_is_empty_text(actiond):
    assert json.loads(actiond("submit", "TypedAction", "count=1", "label=", "--wait").out)[1] == ""


def test_a_result_is_printed_in_an_ascii_locale(actiond, monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
    actiond("submit", "TypedAction", "count=1", "label=é", "--wait")
    assert b"\\xe9" in out.buffer.getvalue()


def test_files_go_up_and_come_down(actiond, tmp_path):
    (tmp_path / "in.txt").write_text("hi")
    actiond("submit", "ShoutAction", "object=@in.txt", "save_as=../in.txt", "--output", "out")
    assert (tmp_path / "out/in.txt").read_text() == "HI"
    assert (tmp_path / "in.txt").read_text() == "hi"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layout", ["\r\n{}\r\n\r\n{}\r\n", "[\n{},\n{}\n]"])
def test_files_of_actions_are_read_as_people_save_them(actiond, encoding, layout):
    lines = [f'{{"@type": "TypedAction", "count": {n}, "label": "é\u2028"}}' for n in (1, 2)]
    printed = actiond(
        "submit", "-", "--wait", "--json", stdin=layout.format(*lines).encode(encoding)
    )
    results = [json.loads(line)["result"][:2] for line in printed.out.splitlines()]
    assert results == [[1, "é\u2028"], [2, "é\u2028"]]


@pytest.mark.parametrize(
    "bad", [b'{"a": ', b"7", b'{"a": NaN}', b'"\xe9"', b'{"@type": "AddAction"}']
)
def test_a_bad_line_is_named_and_nothing_is_submitted(actiond, tmp_path, bad):
    good = b'{"@type": "AddAction", "a": 1, "agent": "urn:bad-file"}'
    (tmp_path / "a.jsonl").write_bytes(b"\n".join([good, b"", bad, good]))
    assert actiond("submit", "a.jsonl", status=2).err.startswith("actiond: a.jsonl, line 3: ")
    assert actiond("list", "--agent", "urn:bad-file", "--json").out == ""


def delayed(count, agent):
    action = {"@type": "AddAction", "agent": agent, "dispatch": {"delay": 3600}}
    return [json.dumps(action | {"a": number}) for number in range(count)]


def test_a_refusal_in_a_later_batch_says_what_was_submitted(actiond, tmp_path):
    lines = [*delayed(1003, "urn:later"), '{"@type": "AddAction", "a": "x"}']
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    printed = actiond("submit", "a.jsonl", status=2)
    assert printed.err.startswith("actiond: a.jsonl, line 1004: a: ")
    assert "those before a.jsonl, line 1001 were submitted: a second run would add" in printed.err
    stored = actiond("list", "--agent", "urn:later", "--limit", "2000", "--json").out.splitlines()
    assert printed.out.split() == [json.loads(each)["execution"]["id"] for each in stored][::-1]
    assert len(stored) == 1000


def test_a_line_that_is_not_json_submits_nothing_however_late(actiond):
    text = "\n".join([*delayed(1003, "urn:never"), "{oops}"])
    assert "line 1004" in actiond("submit", "-", stdin=text.encode(), status=2).err
    assert actiond("list", "--agent", "urn:never", "--json").out == ""


@pytest.mark.parametrize("mebibytes", [1, 3])
def test_an_action_that_is_too_large_is_named_by_its_line(actiond, mebibytes):
    text = "\n" + json.dumps({"@type": "AddAction", "a": 1, "name": "x" * mebibytes * 2**20})
    said = actiond("submit", "-", stdin=text.encode(), status=2).err
    assert "line 2: " in said and "--max-" in said and "nothing was submitted" in said


def test_a_batch_with_no_answer_is_not_said_to_be_unsubmitted(actiond, monkeypatch):
    monkeypatch.setattr(remote, "_OUTAGE_TIMEOUT_SECONDS", 0)
    with Site() as site:
        site.route("/actions", (503, {}, b'{"detail": "the broker is away"}'))
        text = "\n".join(delayed(2, "urn:lost")).encode()
        said = actiond("submit", "-", "--url", site.host, stdin=text, status=2).err
    assert "from standard input, line 1 to standard input, line 2 may have been submitted" in said


def test_a_tilde_that_the_shell_left_is_the_home_folder(actiond, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    (home / "in.txt").write_text("hi")
    monkeypatch.setenv("HOME", str(home))
    actiond("submit", "ShoutAction", "object=@~/in.txt", "--output=~/out")
    assert (home / "out/loud.txt").read_text() == "HI"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["submit", "AdAction"], "did you mean 'AddAction'"),
        (["submit", "AddAction", "a"], "not key=value"),
        (["submit", "ShoutAction", "object=@gone.txt"], "gone.txt: No such file"),
        (["submit", "ShoutAction", "object=@~no-such-user/x"], "No such file"),
        (["submit", "TypedAction", "label=@ada"], "for text, write label=@@ada"),
        (["submit", "TypedAction", "label=@"], "for text, write label=@@"),
        (["submit", '{"@type": "AddAction"}'], "| actiond submit -"),
        (["submit", "AddAction", "--output", __file__], "--output takes a folder"),
        (["get", "\udce9"], "cannot be written as utf-8"),
        (["submit", "-"], "has no actions"),
        (["get", "nothing"], "there is no action"),
        (["cancel", ""], "id is empty"),
        (["queues", "--api-key", "wrong"], "ACTIOND_API_KEY"),
        (["queues", "--url", "ftp://127.0.0.1"], "is not a URL"),
    ],
)
def test_errors_are_one_line(actiond, words, cause):
    (line,) = actiond(*words, status=2).err.splitlines()
    assert cause in line


def test_a_url_with_a_stray_path_is_questioned(actiond, service):
    said = actiond("queues", "--url", f"127.0.0.1:{service.port}/ui", status=2).err
    assert "does the path belong in --url" in said


def test_an_absent_service_is_one_line(actiond):
    (line,) = actiond("list", "--url", f"127.0.0.1:{free_port()}", status=2).err.splitlines()
    assert "cannot reach actiond" in line


def test_watching_shows_nested_steps_and_output(actiond):
    action = actiond("submit", "TalkAction").out.strip()
    printed = actiond("watch", action)
    assert printed.out == "0 1 2 3 4 5 \nsaid\n"
    assert "\n  outer\n    inner [red]x[/nope]\\x1b" in printed.err
    events = [json.loads(line) for line in actiond("watch", action, "--json").out.splitlines()]
    assert events[-1]["data"]["result"] == "said"


def test_a_result_that_was_streamed_is_not_printed_again(actiond):
    assert actiond("submit", "SpellAction", "word=Madrid", "--watch").out == "Madrid\n"
    assert actiond("submit", "SpellAction", "word=Madrid", "--wait").out == "Madrid\n"


def test_bars_are_drawn_on_a_terminal(actiond, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    drawn = actiond("submit", "TalkAction", "--watch").err
    assert "━" in drawn and "100%" in drawn and "    inner [red]x" in drawn
    assert "\x1b]0" not in drawn


def test_a_failure_exits_1_and_its_text_stays_text(actiond):
    printed = actiond("submit", "RefuseAction", "@id=urn:no", "--watch", status=1)
    for text in (printed.err, actiond("get", "urn:no").out):
        assert "no: [red]x[/nope]\\x1b]0;title\\x07" in text and "\x1b" not in text


def test_pause_cancel_retry_and_resume(actiond):
    assert "DoubleAction (paused)" in actiond("pause", "DoubleAction").out
    action = actiond("submit", "DoubleAction", "number=4").out.strip()
    assert action in actiond("list", "--status", "waiting").out
    assert "canceled" in actiond("cancel", action).out
    actiond("resume", "DoubleAction")
    assert "paused" not in actiond("queues").out
    assert actiond("retry", action, "--wait").out == "8\n"


def test_the_command_loads_no_client_or_drawing_until_needed():
    code = "import sys, actiond.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"httpx", "pydantic", "rich.live", "rich.progress_bar"} & set(loaded)
