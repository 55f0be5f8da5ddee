"""The workers that `actiond serve` starts when it is given no target."""

import sys
from importlib.util import find_spec

# Each module, with the extra that installs what it needs, and the modules that show it is there.
_BUNDLED = {
    "actiond_workers.image": ("image", ()),
    "actiond_workers.av": ("av", ("av",)),
    "actiond_workers.document": ("document", ("lxml", "mammoth", "nh3", "packaging")),
}


def bundled_targets() -> list[str]:
    """Those that can run. For each other, one line says how to install it."""
    targets = []
    for target, (extra, needs) in _BUNDLED.items():
        if all(map(find_spec, needs)):
            targets.append(target)
        else:
            command = f"pip install '.[{extra}]'"
            print(f"{target} is off. For it, run in actiond's clone: {command}", file=sys.stderr)
    return targets
