"""Calls about schedules."""

from actiond.broker.calls.caller import Caller, answers
from actiond.broker.rules.schedules import Schedules
from actiond.model.jsontext import dumps
from actiond.wire import calls


@answers
def list_schedules(caller: Caller, call: calls.ListSchedules) -> calls.Json:
    schedules = caller.ledger.rule(Schedules)
    return calls.Json(dumps([schedules.described(name) for name in schedules.names()]))


@answers
def put_schedule(caller: Caller, call: calls.PutSchedule) -> calls.Json:
    schedules = caller.ledger.rule(Schedules)
    created = schedules.put(call.name, call.schedule, caller.request.owner)
    return calls.Json(dumps(schedules.described(call.name)), created)


@answers
def delete_schedule(caller: Caller, call: calls.DeleteSchedule) -> calls.Done:
    caller.ledger.rule(Schedules).delete(call.name)
    return calls.Done()
