import pytest

from actiond.model.errors import SetupError
from actiond.sdk.loading.discovery import definitions_of

HEAD = "from actiond import *\n"


@pytest.fixture
def discover(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def discover(source):
        (tmp_path / "found_tasks.py").write_text(HEAD + source)
        return {each.name: each for each in definitions_of(str(tmp_path / "found_tasks.py"))}

    return discover


def test_functions_and_classes_are_found_and_bases_are_not(discover):
    found = discover("""
@action
def first(): ...
alias = first
class Base(Worker):
    timeout = 9
    def handle_action(self, action, ctx): ...
class Second(Base):
    template = {"@type": "SecondAction"}
class Patient(Second):
    timeout = 99
class Third(Worker):
    timeout = cancel_grace = 7
    @action(timeout=8)
    def third(self): ...
""")
    assert {name: each.policy.timeout for name, each in found.items()} == {
        "FirstAction": None,
        "SecondAction": 99,
        "ThirdAction": 8,
    }
    assert found["ThirdAction"].policy.cancel_grace == 7


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "has no handlers"),
        ("import no_such_module", r"no_such_module.*found_tasks.py, line 2"),
        ("def broken(:", r"SyntaxError.*line 2"),
        ("raise SystemExit(4)", r"sys.exit\(4\)"),
        ("class A(Worker):\n template = {}", "A: .*handle_action"),
        ("class A(Worker):\n def handle_action(self, action, ctx): ...", "A: .*template"),
        ("@action('X')\ndef a(): ...\n@action('X')\ndef b(): ...", "a and b both handle X"),
        ("@action(target='/x')\ndef a(): ...\n@action(target='/x')\ndef b(): ...", "/x"),
        ("@action\ndef w(*a): ...", "functools.wraps"),
        ("import functools\na = action(functools.partial(abs))", "has no name"),
        ("@action\ndef a(x: 'Absent'): ...", "'Absent' is not defined.*TYPE_CHECKING"),
        (
            "import pydantic\n@action\ndef a(x: pydantic.constr(pattern='(?=a)')): ...",
            "look-around",
        ),
        ("@action(target='POST /a b')\ndef a(): ...", "a: write the target as"),
    ],
)
def test_a_target_that_cannot_be_served_says_why(discover, source, cause):
    with pytest.raises(SetupError, match=cause):
        discover(source)


@pytest.mark.parametrize("target", ["absent.py", "absent.module", "", ".relative"])
def test_a_missing_target_is_named(target):
    with pytest.raises(SetupError, match=target or "cannot import"):
        definitions_of(target)
