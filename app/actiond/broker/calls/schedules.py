"""Calls about schedules."""

from msgspec.structs import asdict

from actiond.broker.calls.context import CallContext, handles
from actiond.broker.peers.validation.fields import parsed, valid_name
from actiond.broker.rules.schedules import Schedules
from actiond.model.json.codec import MAX_INDEX_TEXT, Escaped, dumps
from actiond.model.schedule import parse_schedule
from actiond.wire import calls


@handles
def list_schedules(context: CallContext, call: calls.ListSchedules) -> calls.Json:
    schedules = context.services.rules.get(Schedules)
    return calls.Json(dumps([schedules.described(name) for name in schedules.names()]))


@handles
def put_schedule(context: CallContext, call: calls.PutSchedule) -> calls.Json:
    schedules = context.services.rules.get(Schedules)
    name = valid_name("name", call.name, MAX_INDEX_TEXT)
    action = parsed("schedule.action", call.schedule.action, dict)
    schedule = parse_schedule(asdict(call.schedule) | {"action": action})
    created = schedules.put(name, schedule, context.request.owner)
    return calls.Json(dumps(schedules.described(name)), created)


@handles
def delete_schedule(context: CallContext, call: calls.DeleteSchedule) -> calls.Done:
    context.services.rules.get(Schedules).delete(Escaped(call.name))
    return calls.Done()
