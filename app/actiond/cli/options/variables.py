"""The `ACTIOND_…` environment variables that stand for options."""

import os
from difflib import get_close_matches

from actiond.model.errors import SetupError

_PREFIX = "ACTIOND_"
# Other names share the prefix, such as those that Kubernetes sets, so only a near miss is refused.
_SIMILARITY = 0.75
_known: set[str] = set()  # The variables of every command.


def variable_for(option: str) -> str:
    _known.add(variable := _PREFIX + option.upper())
    return variable


def refuse_misspelt(variables: list[str]) -> None:
    """A misspelt variable would silently leave its option, such as the store, at the default."""
    unset = [each.removeprefix(_PREFIX) for each in variables if each not in os.environ]
    for name in sorted(os.environ.keys() - _known):
        if name.startswith(_PREFIX):
            typed = name.removeprefix(_PREFIX).upper()
            if meant := get_close_matches(typed, unset, n=1, cutoff=_SIMILARITY):
                raise SetupError(
                    f"{name} is no option's variable; did you mean {_PREFIX}{meant[0]}?"
                )
