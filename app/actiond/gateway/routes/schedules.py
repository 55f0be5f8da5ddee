"""Routes for schedules, which submit an action at each tick."""

from typing import Annotated

from fastapi import Response
from pydantic import AfterValidator

from actiond.gateway.http.responses import json_response
from actiond.gateway.routes.common import (
    NO_CONTENT,
    CurrentContext,
    Segment,
    json_body,
    json_of,
    new_router,
    only_query,
    ref,
)
from actiond.model.errors import FieldError, Invalid
from actiond.model.json.body import parse_body
from actiond.model.json.codec import escaped
from actiond.model.schedule import parse_schedule
from actiond.wire import calls

router = new_router("schedules")

_MAX_NAME_LENGTH = 200

Name = Annotated[Segment, AfterValidator(escaped)]


@router.get("/schedules", responses={200: json_of("Every schedule.", ref("Schedules"))})
async def list_schedules(context: CurrentContext) -> Response:
    """Every schedule, those declared in code too."""
    return json_response(await context.ask(calls.ListSchedules(), calls.Json))


@router.put(
    "/schedules/{name}",
    dependencies=only_query(),
    responses={
        200: json_of("The schedule, replaced or as it was.", ref("Schedule")),
        201: json_of("The new schedule.", ref("Schedule")),
    },
    openapi_extra=json_body(ref("ScheduleInput")),
)
async def put_schedule(context: CurrentContext, name: Name) -> Response:
    """Make or replace a schedule. Sending the same one again changes nothing."""
    if len(name) > _MAX_NAME_LENGTH:
        raise Invalid(FieldError("/name", f"path parameter: at most {_MAX_NAME_LENGTH} characters"))
    schedule = parse_schedule(parse_body(await context.body(), context.gateway.limits))
    return json_response(await context.ask(calls.PutSchedule(name, schedule), calls.Json))


@router.delete(
    "/schedules/{name}", dependencies=only_query(), status_code=204, responses=NO_CONTENT
)
async def delete_schedule(context: CurrentContext, name: Name) -> Response:
    """Remove a schedule. The actions that it made stay."""
    await context.ask(calls.DeleteSchedule(name), calls.Done)
    return Response(status_code=204)
