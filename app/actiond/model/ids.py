"""Time-ordered ids, which keep the store's indexes growing at one end."""

import os
import random
import time

# An id need only be unique, and a system call for each would cost more than the rest of it.
_random = random.Random()
os.register_at_fork(after_in_child=_random.seed)


def new_id() -> str:
    """A version 7 UUID."""
    digits = f"{time.time_ns() // 1_000_000:012x}{_random.getrandbits(80):020x}"
    variant = "89ab"[int(digits[12], 16) & 3]
    return f"{digits[:8]}-{digits[8:12]}-7{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


def iri_for(action_id: str) -> str:
    """The `@id` of an action that came without one."""
    return f"urn:uuid:{action_id}"
