"""Prepared actions and answers, through both clients and the command line."""

import asyncio
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from pydantic import SecretStr

from actiond import ActionCanceled, ActionFailed, AsyncClient, File, ServiceError, prepare
from actiond.cli import main
from actiond.testing import serve
from tests.client import typed_tasks as tasks


@pytest.fixture(scope="module")
def client():
    with serve(tasks.invoice, options=["--workers", "1"]) as client:
        yield client


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "a.txt").write_text("hello")
    return path


@pytest.fixture
def actiond(client, monkeypatch, capsys):
    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["actiond", *words, "--url", client.url])
        with pytest.raises(SystemExit) as error:
            main()
        printed = capsys.readouterr()
        assert error.value.code == status, printed
        return printed

    return run


def asked(client, kind, **inputs):
    handle = client.submit(prepare(tasks.asking, kind=kind, **inputs))
    next(data for _, data in handle.events() if data.get("execution", {}).get("questions"))
    return handle


def test_a_result_is_rebuilt_only_for_a_prepared_action(client):
    plain = {"@type": "InvoiceAction", "order": 2}
    rebuilt = tasks.Invoice(total=Decimal("2.20"), due=date(2030, 1, 2))
    as_json = {"total": "2.20", "due": "2030-01-02"}
    assert client.submit(prepare(tasks.invoice, order=2)).result(30) == rebuilt
    assert client.submit(tasks.invoice, order=2).result(30) == as_json
    handles = client.submit_many(iter([prepare(tasks.invoice, 2), plain]))
    assert [each.result(30) for each in handles] == [rebuilt, as_json]


def test_a_retry_keeps_the_type_of_the_result(client):
    handle = client.submit(prepare(tasks.invoice, order=-1))
    with pytest.raises(ActionFailed):
        handle.result(30)
    assert handle.retry({"order": 1}).result(30).total == Decimal("1.10")


def test_a_result_of_another_type_is_explained(client):
    handle = client.submit(replace(prepare(tasks.aliased, sender="a"), returns=int))
    with pytest.raises(ValueError, match=r"does not fit the handler's return annotation.*integer"):
        handle.result(30)


def test_aliases_methods_and_secrets_reach_the_handler(client):
    secret = prepare(tasks.reverse, password=SecretStr("hunter2"))
    handles = client.submit_many(
        [
            prepare(tasks.aliased, "ab", 2),
            prepare(tasks.Till.double, amount=Decimal("0.1")),
            prepare(tasks.Till().double, amount=Decimal("0.2")),
            secret,
        ]
    )
    assert [each.result(30) for each in handles] == [
        "abab",
        Decimal("0.2"),
        Decimal("0.4"),
        "2retnuh",
    ]
    assert "hunter2" not in repr(secret) + str(handles[-1].action)


def test_an_action_holds_its_inputs_as_they_were_when_it_was_prepared(client):
    numbers = [1, 2]
    actions = [prepare(tasks.total, numbers=given) for given in (numbers, iter(numbers))]
    numbers.append("x")
    assert [each.result(30) for each in client.submit_many(actions * 2)] == [3] * 4


def test_options_are_taken_by_the_service(client):
    later = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)
    action = prepare(tasks.invoice, order=1).options(id="later", agent="customer:7", priority=0)
    action = action.options(not_before=later, timeout=timedelta(minutes=1), dedup_key="k")
    handle = client.submit(action)
    assert (handle.action["@id"], handle.action["agent"]) == ("later", "customer:7")
    assert handle.action["dispatch"]["timeout"] == 60
    assert datetime.fromisoformat(handle.action["execution"]["notBefore"]) == later
    assert client.submit(action).duplicate


def test_misplaced_arguments_are_explained(client):
    with pytest.raises(TypeError, match="its inputs in prepare"):
        client.submit(prepare(tasks.invoice, order=1), order=2)
    with pytest.raises(TypeError, match="takes a list"):
        client.submit_many(prepare(tasks.invoice, order=1))


def test_a_file_is_uploaded_with_its_name_and_format(client, text):
    named = File(text, "b.md", "text/x-notes")
    action = prepare(tasks.describe, object=named, others=[File(text), named])
    both = [("b.md", "text/x-notes", "hello"), ("a.txt", "text/plain", "hello")]
    for handle in [client.submit(action), *client.submit_many([action])]:
        assert handle.result(30) == [*both, both[0]]


def test_the_paths_of_a_result_are_downloaded(client, tmp_path):
    result = client.submit(prepare(tasks.bundle, pages=2)).result(30, folder=tmp_path / "new")
    assert result.cover == tmp_path / "new/0.txt"
    assert [page.read_text() for page in result.pages] == ["1", "2"]


def test_the_async_client_does_the_same(client, text, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    async def use():
        async with AsyncClient(client.url) as aio:
            file = await (await aio.submit(prepare(tasks.echo_file, File(text)))).result(30)
            assert (file.name, file.path.parent.parent) == ("a.txt", tmp_path)
            [handle] = await aio.submit_many([prepare(tasks.asking, kind="file")])
            await handle.answer("ok", file)
            assert await handle.result(30) == "hello"
            assert [step["kind"] for step in await handle.steps()] == ["ask"]

    asyncio.run(use())


@pytest.mark.parametrize("name", ["ok", "a/b c?é", ".."])
def test_a_handle_answers_a_question(client, name):
    handle = asked(client, "decision", name=name)
    with pytest.raises(ServiceError, match="approved") as refusal:
        handle.answer(name, {"approved": "maybe"})
    assert refusal.value.status == 422
    handle.answer(name, tasks.Decision(approved=True))
    assert handle.result(30) == repr(tasks.Decision(approved=True))
    assert [step["name"] for step in handle.steps()] == [name]


def test_an_answer_may_be_a_local_file(client, text):
    handle = asked(client, "file")
    handle.answer("ok", text)
    assert handle.result(30) == "hello"


@pytest.mark.parametrize(
    ("kind", "words", "answer"),
    [
        (
            "decision",
            ["approved=yes", "note=007", "amounts=1"],
            tasks.Decision(approved=True, note="007", amounts=[1]),
        ),
        ("decision", ["approved=false", "note="], tasks.Decision(approved=False, note="")),
        ("decision", ['{"approved": true}'], tasks.Decision(approved=True)),
        ("bool", ["true"], True),
        ("int", ["-5"], -5),
        ("int", ["null"], None),
        ("choice", ["2"], 2),
        ("text", ["true"], "true"),
        ("text", ["null"], "null"),
        ("text", ['"a=b"'], "a=b"),
    ],
)
def test_the_command_converts_an_answer_by_its_schema(client, actiond, kind, words, answer):
    handle = asked(client, kind)
    assert not actiond("answer", handle.id, "ok", *words).err
    assert handle.result(30) == repr(answer)


def test_the_command_says_that_an_early_answer_is_kept(client, actiond):
    client.pause("AskingAction")
    handle = client.submit(prepare(tasks.asking, kind="decision"))
    printed = actiond("answer", handle.id, "ok", "approved=true", "note=fine")
    client.resume("AskingAction")
    assert "has not been asked" in printed.err
    assert handle.result(30) == repr(tasks.Decision(approved=True, note="fine"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["approved=maybe"], "/approved"),
        (["approved=true", "fine"], "is not key=value"),
        (["approved=true", "--jsn"], "there is no option"),
        (["{approved"], "the answer"),
    ],
)
def test_the_command_explains_a_wrong_answer(client, actiond, words, message):
    assert message in actiond("answer", asked(client, "decision").id, "ok", *words, status=2).err


def test_get_and_watch_say_what_is_asked(client, actiond):
    handle, line = asked(client, "decision"), "ok: Go on? (approved, note, amounts)"
    assert line in actiond("get", handle.id).out
    handle.cancel()
    with pytest.raises(ActionCanceled):
        handle.result(30)
    assert actiond("watch", handle.id, status=1).err.count(f"asks {line}") == 1
