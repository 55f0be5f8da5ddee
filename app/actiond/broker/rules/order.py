"""The rules of a queue, one to a file, in the order in which they are asked."""

from actiond.broker.actions.cancellation import Stopping
from actiond.broker.actions.intake import Intake
from actiond.broker.rules.base import Rule
from actiond.broker.rules.callbacks import Callbacks
from actiond.broker.rules.capacity import Capacity
from actiond.broker.rules.deduplication import Deduplication
from actiond.broker.rules.delay import Delay
from actiond.broker.rules.dependencies import Dependencies
from actiond.broker.rules.expiry import Expiry
from actiond.broker.rules.fan_in import FanIn
from actiond.broker.rules.key_limit import KeyLimit
from actiond.broker.rules.limit import Limit
from actiond.broker.rules.rate import Rate
from actiond.broker.rules.retention import Retention
from actiond.broker.rules.schedules import Schedules


def all_rules(intake: Intake, stopping: Stopping) -> list[Rule]:
    ledger = intake.ledger
    return [
        Deduplication(ledger),
        Capacity(ledger),
        Dependencies(ledger),
        FanIn(ledger, stopping),
        Expiry(ledger),
        Delay(ledger),
        KeyLimit(ledger),
        Limit(ledger),
        Rate(ledger),
        Schedules(intake),
        Callbacks(intake),
        Retention(ledger),
    ]
