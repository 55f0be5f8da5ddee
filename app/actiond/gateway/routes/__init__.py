"""The built-in routes. Each declaration is also its entry in the OpenAPI document."""

from typing import cast

from fastapi.routing import APIRoute

from actiond.gateway.routes import actions, blobs, discovery, events, public, queues, schedules

PUBLIC_ROUTES = cast(list[APIRoute], public.router.routes)
ROUTES = [
    cast(APIRoute, route)
    for module in (actions, events, queues, schedules, blobs, discovery, public)
    for route in module.router.routes
]
