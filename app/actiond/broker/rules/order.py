"""The list of rules. The broker asks them in this order."""

from actiond.broker.rules.base import Rule
from actiond.broker.rules.callbacks import Callbacks
from actiond.broker.rules.cancel_children import CancelChildren
from actiond.broker.rules.capacity import Capacity
from actiond.broker.rules.deduplication import Deduplication
from actiond.broker.rules.delay import Delay
from actiond.broker.rules.dependencies import Dependencies
from actiond.broker.rules.expiry import Expiry
from actiond.broker.rules.key_limit import KeyLimit
from actiond.broker.rules.limit import Limit
from actiond.broker.rules.rate import Rate
from actiond.broker.rules.retention import Retention
from actiond.broker.rules.schedules import Schedules

RULES: list[type[Rule]] = [
    Deduplication,  # This comes first, so that later checks skip the duplicates that it finds.
    Capacity,
    # The first rule that holds an action gives it its phase: blocked, then delayed, then parked.
    Dependencies,
    Expiry,
    Delay,
    KeyLimit,
    Limit,
    Rate,
    CancelChildren,
    Schedules,
    Callbacks,
    Retention,
]
