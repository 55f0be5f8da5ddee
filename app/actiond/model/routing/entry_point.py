"""The HTTP routes that a template's `target` asks for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from urllib.parse import quote, unquote

from actiond.model.errors import SetupError, suggest
from actiond.model.jsonld import OWNED, Spelling, as_list, bare
from actiond.model.jsontext import Document, quoted
from actiond.model.routing.reserved_paths import shadowing_route
from actiond.model.routing.url_template import UrlTemplate, Value

if TYPE_CHECKING:
    from actiond.model.templates.action_type import ActionType

FORM = "application/x-www-form-urlencoded"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_METHOD_AND_URL = re.compile(r"(?:([A-Za-z]+)\s+)?(.*)", re.DOTALL)
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s_]+")


@dataclass(frozen=True)
class Parameter:
    """A variable of the URL. A `$ref` in `schema` points into the type's `input_schema`."""

    name: str  # in `openapi_path`; for a query parameter, a safe name for generated code
    url_name: str  # the key in the query, or the variable in the path
    location: Literal["path", "query"]
    path: tuple[str, ...]  # of the property that it fills
    schema: Document
    required: bool
    variable: str  # in the URL template, and in what `match` returns


class EntryPoint:
    """One method and URL template that submits actions of one type."""

    def __init__(
        self,
        action_type: "ActionType",
        method: str,
        url: UrlTemplate,
        encoding_type: str | None = None,
        content_type: str | None = None,
    ) -> None:
        if method not in METHODS:
            raise SetupError(f"httpMethod {method!r} is not served; {suggest(method, METHODS)}")
        if not url.path.startswith(("/", "{/", "{+")):
            raise SetupError(f"the target {url.text!r} must start with '/', or be an absolute URL")
        if built_in := shadowing_route(method, url):
            raise SetupError(
                f"{method} {url.text} would never be reached, as {method} {built_in} is built in; "
                "choose another target"
            )
        self.action_type = action_type
        self.method = method
        self.url = url
        self.encoding_type = encoding_type
        self.content_type = content_type
        self.takes_form = FORM in (encoding_type or "").lower()
        # Two EntryPoints with one route would take the same requests.
        self.route = (method, url.outline, frozenset(url.fixed_query.items()))
        self.parameters: list[Parameter] = []
        self.openapi_path = ""
        for part in url.path_parts:
            if part.operator is None:
                self.openapi_path += part.text
            else:
                name = self._add_parameter(part.text, part.text, "path")
                self.openapi_path += f"{part.prefix}{{{name}}}"
        if not self.openapi_path.startswith("/"):
            self.openapi_path = "/" + self.openapi_path
        for key, variable, _ in url.query_parts:
            self._add_parameter(variable, key, "query")

    def __str__(self) -> str:
        return f"{self.method} {self.url.text}"

    def query_names_read(self, variables: Mapping[str, Value]) -> set[str]:
        """The query parameters that count in a request whose URL gave these variables."""
        names = {*self.url.fixed_query, *(part.key for part in self.url.query_parts)}
        for parameter in self.parameters:
            given = variables.get(parameter.variable)
            if isinstance(given, dict) and not self.action_type.shape.at(parameter.path).is_list:
                names.update(given)
        return names

    def _add_parameter(
        self, variable: str, url_name: str, location: Literal["path", "query"]
    ) -> str:
        action_type = self.action_type
        path = action_type.path_of(unquote(variable))
        if path[0] in OWNED:
            raise SetupError(f"{self}: the service sets {path[0]}, so no variable may fill it")
        name = re.sub(r"[^A-Za-z0-9]+", "_", variable).strip("_")
        name = name if name[:1].isalpha() else f"p{name}"
        while any(name.lower() == other.name.lower() for other in self.parameters):
            name += "2"
        shape = action_type.shape.at(path)
        is_exploded = any(p.explode and p.variable == variable for p in self.url.query_parts)
        is_text = not shape.types or ("object" in shape.types and not is_exploded)
        schema = {"type": "string"} if is_text else shape.schemas[0]
        required = location == "path" or action_type.requires(path)
        self.parameters.append(
            Parameter(name, url_name, location, path, schema, required, variable)
        )
        return name


def default_target(type_name: str) -> Document:
    """`ResizeImageAction` is `POST /resize-image`."""
    words = _WORD_START.sub("-", type_name.removesuffix("Action") or type_name)
    url = "/" + quote(words.lower().strip("-"), safe="")
    return {"@type": "EntryPoint", "httpMethod": "POST", "urlTemplate": url}


class StatedTarget(NamedTuple):
    url: str
    methods: list[str]
    encoding: str | None
    content_type: str | None


def read_target(target: Any, spelling: Spelling) -> StatedTarget | None:
    """What a URL or an EntryPoint says, or None if it has no URL."""
    node = target if isinstance(target, dict) else {"urlTemplate": target}
    text = bare(spelling.get(node, "urlTemplate") or node.get("url") or node.get("@id"))
    if not isinstance(text, str) or not (written := _METHOD_AND_URL.match(text.strip())):
        return None
    methods, encoding, content_type = (
        ", ".join(str(bare(each)) for each in as_list(spelling.get(node, name))) or None
        for name in ("httpMethod", "encodingType", "contentType")
    )
    methods = methods or written[1]
    names = [method.strip().upper() for method in methods.split(",")] if methods else []
    return StatedTarget(written[2], names, encoding, content_type)


def parse_targets(action_type: "ActionType", targets: Any, spelling: Spelling) -> list[EntryPoint]:
    """The targets that are HTTP. Of several with one route, the first counts."""
    by_route: dict[object, EntryPoint] = {}
    for target in as_list(targets):
        stated = read_target(target, spelling)
        if stated is None:
            raise SetupError(f"the target {quoted(target)} needs a urlTemplate such as '/reviews'")
        if _OTHER_SCHEME.match(stated.url):
            continue
        url = UrlTemplate(stated.url)
        is_search_link = not isinstance(target, dict) and url.query_parts
        for method in stated.methods or ["GET" if is_search_link else "POST"]:
            entry_point = EntryPoint(action_type, method, url, stated.encoding, stated.content_type)
            by_route.setdefault(entry_point.route, entry_point)
    return list(by_route.values())
