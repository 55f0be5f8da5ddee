import json
from urllib.parse import quote

from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = st.sampled_from(
    ["@id", "@type", "@context", "@graph", "object", "agent", "dispatch", "after", "text", "id"]
)
TEXT = st.text(st.characters(exclude_categories=()), max_size=8) | st.sampled_from(
    ["EchoAction", "CancelAction", "MeasureAction", "\ud800", "\0"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES | TEXT, inner, max_size=4),
    max_leaves=8,
)
ENCODED = TEXT.map(lambda text: quote(text, safe="", errors="surrogatepass"))
READS = [
    *("/actions/{}", "/actions/{}/events", "/queues/{}", "/blobs/{}", "/{}", "/actions?{}=1"),
    *(f"/actions?{name}={{}}" for name in ("id", "type", "agent", "parent", "status", "before")),
]
SUBMITS = ["/actions", "/echo", "/measures", "/register", "/counts/{}"]


def assert_answered(response):
    assert response.status_code < 500, response.text
    assert response.is_success or response.headers["content-type"] == "application/problem+json"


@given(path=st.sampled_from(SUBMITS), text=ENCODED, body=VALUES)
@settings(max_examples=200)
def test_no_body_fails_the_gateway(service, path, text, body):
    assert_answered(service.http.post(path.format(text), content=json.dumps(body)))


@given(path=st.sampled_from(SUBMITS), text=ENCODED, parts=st.dictionaries(NAMES, st.binary()))
def test_no_form_fails_the_gateway(service, path, text, parts):
    files = {name: (text if len(part) % 2 else None, part) for name, part in parts.items()}
    assert_answered(service.http.post(path.format(text), files=files))


@given(path=st.sampled_from(READS), text=ENCODED)
def test_no_url_fails_the_gateway(service, path, text):
    assert_answered(service.http.get(path.format(text)))
