"""The workers that `actiond serve` starts when it is given no target."""

import sys
from importlib.util import find_spec

# Each worker has the name of its extra, and the modules that it cannot start without.
# The image worker starts without its extra, and then refuses the formats that need it.
_BUNDLED = {
    "actiond_workers.image": ("image", ()),
    "actiond_workers.av": ("av", ("av",)),
    "actiond_workers.document": ("document", ("lxml", "mammoth", "nh3", "packaging")),
}


def bundled_targets() -> list[str]:
    """Return the workers that can run, and print how to install each of the others."""
    targets = []
    for target, (extra, needs) in _BUNDLED.items():
        if all(map(find_spec, needs)):
            targets.append(target)
        else:
            command = f"pip install '.[{extra}]'"
            print(f"{target} is off. For it, run in actiond's clone: {command}", file=sys.stderr)
    return targets
