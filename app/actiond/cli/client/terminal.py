"""Makes untrusted text safe to print on a terminal."""

import re
import sys

# Control characters but tab and newline, text-direction overrides, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(value: object) -> str:
    """Return the text with terminal control characters escaped, as in `\\x1b`."""
    text = str(value).replace("\r\n", "\n")
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(value: object) -> str:
    return re.sub(r"[\n\t]+", " ", escape_controls(value))


def note(text: object) -> None:
    print(f"actiond: {one_line(text)}", file=sys.stderr)
