"""Remembers `--keep`, so that one start without it does not remove what it was protecting."""

import json

from actiond.broker.options import BrokerOptions
from actiond.store.tables.settings import SettingTable

_NAME = "keep"


def keep_in_force(options: BrokerOptions, settings: SettingTable) -> float | None:
    """The `--keep` given now, or else the longer of the default and the last one given."""
    stored = settings.get(_NAME)
    if options.keep_given:
        if stored != (given := json.dumps(options.keep)):
            settings.put(_NAME, given)
        return options.keep
    last: float | None = json.loads(stored) if stored else options.keep
    return None if last is None or options.keep is None else max(last, options.keep)
