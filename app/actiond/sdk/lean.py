"""Imported first by each of actiond's own processes, to load structlog without Rich.

structlog imports Rich, if it can, for tracebacks that we never draw: 5 MiB in every process.
"""

import sys
from importlib import import_module

if "rich" not in sys.modules:
    sys.modules["rich"] = None  # type: ignore[assignment]
    try:
        import_module("structlog")
    finally:
        del sys.modules["rich"]
