import pytest

from actiond.model.errors import SetupError
from actiond.model.hosts import host_fault, host_pattern


@pytest.mark.parametrize(
    ("pattern", "url", "is_allowed"),
    [
        ("example.com", "https://example.com:8443/a", True),
        (" Example.COM. ", "HTTP://EXAMPLE.com./", True),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
        ("example.com:443", "https://example.com/", True),
        ("example.com:443", "http://example.com/", False),
        ("example.com", "https://a.example.com/", False),
        ("example.com", "https://example.com@other.example/", False),
        ("example.com", "https://other.example\\@example.com/", False),
        ("example.com", "ftp://example.com/", False),
        ("*.example.com", "https://a.b.example.com/", True),
        ("*.example.com", "https://example.com/", False),
        ("*.example.com", "https://notexample.com/", False),
        ("*.example.com:81", "http://a.example.com:82/", False),
        ("[::1]:8000", "http://[::1]:8000/", True),
        ("[::1]", "http://[::1]:8000/", True),
    ],
)
def test_a_pattern_allows_its_own_hosts_alone(pattern, url, is_allowed):
    assert (host_fault(url, [host_pattern(pattern, "--allow-host")]) is None) == is_allowed


@pytest.mark.parametrize("text", ["*", "https://example.com", "a.example/b", "a:99999", "::1", ""])
def test_what_is_no_host_is_refused(text):
    with pytest.raises(SetupError, match="--allow-host takes a host"):
        host_pattern(text, "--allow-host")


def test_a_refusal_names_the_option_and_no_secret():
    fault = host_fault("https://me:secret@example.com/a?secret#secret", ())
    assert "https://example.com/a" in fault and "--allow-host example.com:443" in fault
    assert "secret" not in fault


def test_a_wildcard_takes_an_accented_domain():
    assert host_pattern("*.bücher.example:8443", "--allow-host") == "*.xn--bcher-kva.example:8443"
