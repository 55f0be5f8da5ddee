"""Keeps the benchmark in a network namespace that has only loopback.

Restate's server asks GitHub for its latest release at each start, and no setting turns that off.
"""

import os
import sys
from typing import NoReturn

import psutil


def has_only_loopback() -> bool:
    return [name for name, stats in psutil.net_if_stats().items() if stats.isup] == ["lo"]


def restart_with_only_loopback() -> NoReturn:
    # Root stays out of a user namespace, where it could not start PostgreSQL as another user.
    user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    os.execvp("unshare", ["unshare", "--net", *user, *shell, sys.executable, *sys.orig_argv[1:]])
