"""Recognises the usual kinds of text that are sent as JSON by mistake."""

import re

_WITHOUT_QUOTES = re.compile(r"""['\s\[]*\{\s*\\?[\w@][\w@.\\ -]*:""")
_IN_SINGLE_QUOTES = re.compile(r"\s*'\s*[\[{]")
_TABLE_ROW = re.compile(r"[^\[{\r\n]*[,;\t][^\r\n]*[\r\n]")
_FIRST_CHARACTERS = 2000


def advice_for(text: str) -> str | None:
    """Say what to do about text that failed to parse, if its start shows what it is."""
    start = text[:_FIRST_CHARACTERS].lstrip("\ufeff")
    if _WITHOUT_QUOTES.match(start) or _IN_SINGLE_QUOTES.match(start):
        return (
            "Its names need double quotes, which a shell may have removed: "
            "quote the JSON as your shell requires, or send it from a file"
        )
    # A title may come above a table's header.
    lines = start.lstrip().splitlines(keepends=True)[:5]
    if not start.lstrip().startswith(("{", "[")) and any(map(_TABLE_ROW.match, lines)):
        return "It looks like CSV: convert each row to a JSON object"
    return None
