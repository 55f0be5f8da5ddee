"""Time-ordered ids, which keep the store's indexes growing at one end."""

import os
import time


def new_id() -> str:
    """A version 7 UUID."""
    digits = f"{time.time_ns() // 1_000_000:012x}{os.urandom(10).hex()}"
    variant = "89ab"[int(digits[12], 16) & 3]
    return f"{digits[:8]}-{digits[8:12]}-7{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


def iri_for(action_id: str) -> str:
    """The `@id` of an action that came without one."""
    return f"urn:uuid:{action_id}"
