"""RFC 6570 URL templates, matched against requests in linear time."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import quote, unquote, unquote_plus

from stduritemplate import StdUriTemplate

from actiond.model.errors import SetupError

Value: TypeAlias = str | list[str] | dict[str, str]

_WORD = r"(?:[A-Za-z0-9_@]|%[0-9A-Fa-f]{2})+"
_NAME = rf"{_WORD}(?:\.{_WORD})*"
_ORIGIN = re.compile(r"https?://(?:[^/?#{]|\{\.?\w[^}]*\})*", re.IGNORECASE)
_PATH_EXPRESSION = re.compile(rf"\{{([+/.]?)({_NAME})\}}")
_QUERY_START = re.compile(r"\{?\?")
_QUERY_PART = re.compile(
    rf"\{{[?&](?P<names>{_NAME}\*?(?:,{_NAME}\*?)*)\}}"
    rf"|[?&](?P<key>[^&={{}}]*)(?:=(?:\{{(?P<name>{_NAME})\}}|(?P<text>[^&{{}}]*)))?"
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_FORMS = "{x}, {+x}, {/x}, {.x}, {?x,y}, {&x}, {?x*} and ?q={x}"
_NAMES = "a name has only a-z, A-Z, 0-9 and _ . @"


class CommaSeparated(str):
    """A value with unescaped commas. It is read as a list or as text, as its property needs."""

    items: list[str]


class PathPart(NamedTuple):
    """Literal text, or a variable's name with its operator: "", "+", "/" or "."."""

    text: str
    operator: str | None = None

    @property
    def prefix(self) -> str:
        """The character before the value. A variable that has a prefix is optional."""
        return self.operator if self.operator in ("/", ".") else ""


class QueryPart(NamedTuple):
    key: str
    variable: str
    explode: bool = False


class UrlTemplate:
    """Only the path and query of an absolute template are matched."""

    def __init__(self, text: str) -> None:
        self.text = text
        origin = _ORIGIN.match(text)
        self.origin = origin[0] if origin else ""
        self.local = local = re.sub(r"(?<!\{)#[^{}]*$", "", text[len(self.origin) :])
        query_start = _QUERY_START.search(local)
        cut = query_start.start() if query_start else len(local)
        self.path = local[:cut] or "/"
        self.path_parts = self._parse_path()
        self.query_parts: list[QueryPart] = []
        self.fixed_query: dict[str, str] = {}
        self._parse_query(local[cut:])
        self.variables = [part.text for part in self.path_parts if part.operator is not None]
        self.variables += [part.variable for part in self.query_parts]
        if len(set(self.variables)) < len(self.variables):
            raise SetupError(f"the URL template {text!r} has a variable twice")

        # The outline is the path without its variables' names. Equal outlines match the same paths.
        self.outline = "".join(
            p.text if p.operator is None else "{+}" if p.operator == "+" else p.prefix + "{}"
            for p in self.path_parts
        )
        self.literal_length = len(re.sub(r"\{\+?\}", "", self.outline)) + sum(
            len(key) + len(value) for key, value in self.fixed_query.items()
        )
        # Every matching path starts with these segments. None stands for a segment with a variable.
        fixed, *rest = re.split(r"\{[+/][^}]*\}", self.path, maxsplit=1)
        self.is_open_ended = bool(rest)
        segments = fixed.split("/")[:-1] if rest else fixed.split("/")
        self.segments = [None if "{" in each else canonical_path(each) for each in segments]

    def match(self, raw_path: str, raw_query: str) -> dict[str, Value] | None:
        """Return a request's variables, or None for no match. Non-UTF-8 bytes are surrogates."""
        values = self._match_path(canonical_path(raw_path))
        if values is None or not (self.query_parts or self.fixed_query):
            return values
        given: dict[str, list[str]] = {}
        for pair in filter(None, raw_query.split("&")):
            key, _, raw = pair.partition("=")
            given.setdefault(_decoded(key, unquote_plus), []).append(_decoded(raw, unquote_plus))
        if any(text not in given.pop(key, ()) for key, text in self.fixed_query.items()):
            return None
        for key, variable, explode in self.query_parts:
            if texts := given.pop(key, None):
                values[variable] = texts if explode or len(texts) > 1 else texts[0]
        for _, variable, explode in self.query_parts:
            if explode and given and variable not in values:
                values[variable] = {key: texts[-1] for key, texts in given.items()}
                break
        return values

    def expand(self, values: Mapping[str, Any]) -> str:
        """Fill in the variables. The origin is left as written, as it is never matched."""
        text = self.text.removeprefix(self.origin).encode(errors="replace").decode()
        return self.origin + str(StdUriTemplate.expand(text, dict(values)))

    def _match_path(self, path: str) -> dict[str, Value] | None:
        # A backward pass finds where each part may end so that the rest still matches. The forward
        # pass then needs no backtracking.
        possible_ends = []
        positions = {len(path)}
        for part in reversed(self.path_parts):
            if part.operator is not None and "%" in path:
                positions = {at for at in positions if "%" not in path[max(at - 2, 0) : at]}
            possible_ends.append(positions)
            positions = _starts(part, path, positions)
        if 0 not in positions:
            return None
        values: dict[str, Value] = {}
        at = 0
        for index, part in enumerate(self.path_parts, 1):
            ends = possible_ends.pop()
            if part.operator is None:
                at += len(part.text)
            elif path.startswith(part.prefix, at):
                start = at + len(part.prefix)
                slash = -1 if part.operator == "+" else path.find("/", start)
                fitting = [end for end in ends if start < end and (slash < 0 or end <= slash)]
                if fitting:
                    # In {name}{.ext}, the name stops at a dot so that the extension gets a value.
                    following = "".join(p.prefix for p in self.path_parts[index : index + 1])
                    at = max([end for end in fitting if path.startswith(following, end)] or fitting)
                    values[part.text] = _decoded(path[start:at], unquote)
        return values

    def _parse_path(self) -> list[PathPart]:
        pieces = _PATH_EXPRESSION.split(self.path)
        parts = []
        for index in range(0, len(pieces), 3):
            if re.search("[{}#]", pieces[index]):
                raise self._unsupported(pieces[index])
            if pieces[index]:
                parts.append(PathPart(canonical_path(pieces[index])))
            if index + 1 < len(pieces):
                parts.append(PathPart(pieces[index + 2], pieces[index + 1]))
        return parts

    def _parse_query(self, query: str) -> None:
        at = 0
        while at < len(query):
            part = _QUERY_PART.match(query, at)
            if not part or (at and query.startswith(("?", "{?"), at)):
                raise self._unsupported(query[at:])
            at = part.end()
            if part["names"]:
                for spec in part["names"].split(","):
                    name = spec.removesuffix("*")
                    self.query_parts.append(QueryPart(unquote(name), name, name != spec))
            elif part["name"]:
                self.query_parts.append(QueryPart(unquote_plus(part["key"]), part["name"]))
            elif part["key"]:
                self.fixed_query[unquote_plus(part["key"])] = unquote_plus(part["text"] or "")

    def _unsupported(self, piece: str) -> SetupError:
        return SetupError(
            f"the URL template {self.text!r} cannot be matched at {piece!r}; "
            f"the forms are {_FORMS}, and {_NAMES}"
        )


def canonical_path(path: str) -> str:
    """Escape what a URL cannot hold, and put all escapes in upper case."""
    path = quote(path, safe="/%:@!$&'()*+,;=[]", errors="surrogatepass")
    return _ESCAPE.sub(lambda escape: escape[0].upper(), path) if "%" in path else path


def _starts(part: PathPart, path: str, ends: set[int]) -> set[int]:
    """Return where `part` may start if it is to end at one of `ends`, in linear time."""
    if part.operator is None:
        return {end - len(part.text) for end in ends if path.endswith(part.text, 0, end)}
    starts: set[int] = set()
    seen = 0
    for end in sorted(ends):
        slash = -1 if part.operator == "+" else path.rfind("/", seen, end)
        starts.update(range(max(seen, slash + 1), end))
        seen = end
    if part.prefix:
        return ends | {at - 1 for at in starts if at and path[at - 1] == part.prefix}
    return starts


def _decoded(raw: str, decode: Callable[..., str]) -> str:
    text = decode(raw, errors="surrogateescape")
    if "," not in raw:
        return text
    joined = CommaSeparated(text)
    joined.items = [decode(item, errors="surrogateescape") for item in raw.split(",")]
    return joined
