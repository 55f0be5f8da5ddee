"""Routes for the dashboard's files, and for the role that decides which views it offers."""

from pathlib import Path

from fastapi import Request, Response
from starlette.staticfiles import StaticFiles

from actiond.gateway.http.responses import JsonText
from actiond.gateway.routes.common import CurrentContext, new_router
from actiond.model.jsontext import dumps

router = new_router("service")

_FILES = StaticFiles(directory=Path(__file__).parent.parent / "ui")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' blob:; media-src 'self' blob:; frame-src 'self' blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",  # Otherwise an upgrade would mix old modules with new ones.
}


@router.get("/ui/role", include_in_schema=False)
async def get_role(context: CurrentContext, request: Request) -> Response:
    await context.gateway.until_registered()
    principal = context.gateway.access.identify(context.headers, "", request.scope["http_version"])
    return JsonText(dumps({"role": "operator" if principal.operator else "client"}))


@router.get("/ui", include_in_schema=False)
@router.get("/ui/{path:path}", include_in_schema=False)
async def dashboard_file(request: Request) -> Response:
    path = request.path_params.get("path") or "index.html"
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
