"""Dependencies and OpenAPI fragments that the routes share."""

from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Path, Request, params
from fastapi.routing import APIRoute
from pydantic import AfterValidator
from starlette.responses import Response

from actiond.gateway.http.request import EVENT_STREAM, JSON, JSON_LD, RequestContext
from actiond.gateway.http.responses import PROBLEM
from actiond.gateway.submit.multipart import MULTIPART
from actiond.model.errors import FieldError, Invalid, RequestError, suggest
from actiond.model.json.codec import Document, escaped
from actiond.model.text import pointer

SCOPE_KEY = "actiond.context"  # The ASGI scope holds the `RequestContext` under this name.
BINARY = {"type": "string", "format": "binary"}
MULTIPART_FORM = MULTIPART.decode()


async def _context(request: Request) -> RequestContext:
    context: RequestContext = request.scope[SCOPE_KEY]
    return context


CurrentContext = Annotated[RequestContext, Depends(_context)]
Segment = Annotated[str, AfterValidator(unquote)]


async def _accessible_action_id(
    context: CurrentContext,
    action: Annotated[Segment, Path(alias="id", description="The action's `execution.id`.")],
) -> str:
    if context.principal.action not in (None, action):
        raise RequestError(404, f"no action has the id {escaped(action)[:200]}")
    return escaped(action)


ActionId = Annotated[str, Depends(_accessible_action_id)]
# Only a route that declares this is open to an access token.
TAKES_TOKEN: Document = {"security": [{"bearer": []}, {"token": []}]}


def only_query(*names: str) -> list[params.Depends]:
    """Refuse other query parameters, so that a write never ignores one such as `dry_run`."""

    async def check(request: Request) -> None:
        for name in request.query_params:
            if name not in names:
                hint = suggest(name, names) if names else "this request takes none"
                raise Invalid(FieldError(pointer(name), f"query parameter: is unknown; {hint}"))

    return [Depends(check)]


def ref(name: str) -> Document:
    return {"$ref": f"#/components/schemas/{name}"}


def json_of(description: str, schema: Document, *, linked: bool = False) -> Document:
    kinds = (JSON, JSON_LD) if linked else (JSON,)
    return {"description": description, "content": {kind: {"schema": schema} for kind in kinds}}


def json_body(schema: Document, *, required: bool = True) -> Document:
    return {"requestBody": {"required": required, "content": {JSON: {"schema": schema}}}}


def stream_of(description: str, schema: Document) -> Document:
    # Client generators read a stream either as text or event by event.
    either = {"anyOf": [schema, {"type": "string"}]}
    return {"description": description, "content": {EVENT_STREAM: {"schema": either}}}


def action_responses(schema: Document) -> dict[int | str, Any]:
    location = {"Location": {"description": "The action's URL.", "schema": {"type": "string"}}}
    return {
        status: json_of(description, schema, linked=True) | {"headers": location}
        for status, description in (
            ("200", "The action has ended: completed, failed or canceled."),
            ("202", "The action is stored, and has not ended."),
        )
    }


def header_parameter(name: str, description: str) -> Document:
    return {"name": name, "in": "header", "description": description, "schema": {"type": "string"}}


PREFER = header_parameter(
    "Prefer", "`wait=N` holds the answer until the action ends or N seconds pass."
)
NO_CONTENT: dict[int | str, Any] = {204: {"description": "It is gone."}}
_PROBLEM = {"description": "A problem.", "content": {PROBLEM: {"schema": ref("Problem")}}}
PROBLEMS: dict[int | str, Any] = {"4XX": _PROBLEM, "503": _PROBLEM}


def new_router(tag: str) -> APIRouter:
    return APIRouter(
        tags=[tag],
        responses=PROBLEMS,
        default_response_class=Response,
        generate_unique_id_function=_operation_id,
    )


def _operation_id(route: APIRoute) -> str:
    first, *rest = route.name.split("_")
    return first + "".join(word.title() for word in rest)
