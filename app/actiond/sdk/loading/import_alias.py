"""Loading a target file once, under whichever names other modules import it."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType


class ImportAlias(MetaPathFinder, Loader):
    """Answers any other import of `file` with the module `name`.

    `app/tasks.py` can be reached as `tasks` and as `app.tasks`, and Python would run it for each.
    """

    def __init__(self, file: Path, name: str) -> None:
        self._file = file
        self._name = name

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_other_name = fullname != self._name and fullname.rpartition(".")[2] == self._file.stem
        if is_other_name and self._name in sys.modules:
            found = PathFinder.find_spec(fullname, path)
            if found and found.origin and Path(found.origin).resolve() == self._file:
                return ModuleSpec(fullname, self)
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules[self._name]
