import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actiond.cli.client import action_files
from actiond.cli.client.action_files import actions_in

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
ACTIONS = st.lists(st.dictionaries(st.text(), VALUES, max_size=3), min_size=1, max_size=4)
LAYOUTS = [
    lambda actions: "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in actions),
    lambda actions: "\n\ufeff".join(json.dumps(each, indent=1) for each in actions),
    lambda actions: json.dumps(actions, indent=2, ensure_ascii=False),
    json.dumps,
]


def read(raw, size=action_files._READ_SIZE):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(action_files, "_READ_SIZE", size)
        return list(actions_in(io.BytesIO(raw), "f"))


@given(
    ACTIONS,
    st.sampled_from(LAYOUTS),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    st.integers(1, 40),
)
def test_the_same_is_read_wherever_a_read_ends(actions, layout, encoding, size):
    raw = f" {layout(actions)}".encode(encoding)
    assert [entry.action for entry in read(raw, size)] == actions
    assert read(raw, size) == read(raw)


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b'{}\n\n  {"a": tru}\n{}', r"f, line 3: not JSON: .* \(line 3, column 9\)"),
        (b'{}\n{"a":\n  "cut', r"f, line 2: not JSON: Unterminated .* \(line 3, column 3\)"),
        (b"[\n {},\n 7\n]", "f, line 3, item 2: an action is a JSON object, not 7"),
        (b'{}\n{"a": NaN}', "f, line 2: not JSON: NaN is no JSON value$"),
        (b"[{},\n]", "f, line 2, item 2: not JSON"),
        (b"[{}\n{}]", r"f, line 2: not JSON: a , or \] must follow item 1"),
        (b"[{}", r"a , or \] must follow item 1"),
        (b'{}\n{\n"a": "\xe9"}', "f, line 3: not utf-8"),
        ('{}\n{"\u010a":1}\n'.encode("utf-16") + b"x", "f, line 3: not utf-16"),
        (b'{"a": ' + b"1" * 5000 + b"}", "f, line 1: an integer is too long"),
        (b'{"a": ' + b"[" * 100_000, "f, line 1: the JSON is nested too deeply"),
    ],
    ids=range(11),
)
def test_a_fault_is_placed(raw, message, size):
    with pytest.raises(ValueError, match=message):
        read(raw, size)


@pytest.mark.parametrize("layout", ["{}", "[{}]"])
def test_memory_does_not_grow_with_the_file(layout):
    separator = "\n" if layout == "{}" else ","
    text = layout.format(separator.join([json.dumps({"a": "x" * 20_000})] * 1500))
    file = io.BytesIO(text.encode())
    tracemalloc.start()
    try:
        assert sum(1 for _ in actions_in(file, "f")) == 1500
        assert tracemalloc.get_traced_memory()[1] < len(text) / 4
    finally:
        tracemalloc.stop()


def test_an_action_with_no_end_is_refused(monkeypatch):
    monkeypatch.setattr(action_files, "_MAX_ACTION_SIZE", 2**20)
    with pytest.raises(ValueError, match="line 2: this action is over 1 MiB"):
        read(b'{}\n{"a": "' + b"x" * 2**22)
