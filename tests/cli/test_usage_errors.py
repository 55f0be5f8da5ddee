"""A mistyped command or option gets a clear error. These tests need no service."""

import sys
from importlib.metadata import version

import pytest
import typer

from actiond.cli import app, main


@pytest.fixture
def actiond(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["actiond", *words])
        with pytest.raises(SystemExit) as error:
            main()
        return error.value.code, capsys.readouterr()

    return run


def options_under(command):
    for each in getattr(command, "commands", {}).values():
        yield from (option for option in each.params if option.param_type_name == "option")
        yield from options_under(each)


def test_every_option_is_also_the_variable_of_its_name():
    found = {(each.opts[0], each.envvar) for each in options_under(typer.main.get_command(app))}
    assert ("--port", "ACTIOND_PORT") in found
    assert found == {(name, "ACTIOND_" + name[2:].upper().replace("-", "_")) for name, _ in found}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("lst", 2, "Did you mean 'list'"),
        ("serve --prot 1", 2, "--port"),
        ("get", 2, "Missing argument 'ID'; see actiond get --help"),
        ("keys create a --role admin", 2, "'operator'"),
        ("serve --keep soon", 2, "write 90s"),
        ("broker --bind ipc://broker --blobs s3:/bucket", 78, "s3://bucket/prefix"),
    ],
)
def test_a_mistake_is_one_line(actiond, tmp_path, words, status, cause):
    code, printed = actiond(*words.split())
    (line,) = printed.err.splitlines()
    assert code == status and line.startswith("actiond: ") and cause in line
    assert not list(tmp_path.iterdir())


def test_a_bad_value_names_the_variable_that_it_may_be_from(actiond, monkeypatch):
    monkeypatch.setenv("ACTIOND_PORT", "tcp://127.0.0.1:8000")  # as Kubernetes sets it
    assert "ACTIOND_PORT is set" in actiond("serve")[1].err


def test_a_tilde_in_a_variable_is_the_home_folder(actiond, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ACTIOND_DATA", "~/data")
    assert actiond("keys", "create", "ada")[0] == 0
    assert (tmp_path / "home/data/store.sqlite").exists()


def test_no_command_gives_the_help_and_the_version_is_told(actiond):
    printed = actiond()[1]
    assert "serve" in printed.out and not printed.err
    assert actiond("--version") == (0, (f"actiond {version('actiond')}\n", ""))
