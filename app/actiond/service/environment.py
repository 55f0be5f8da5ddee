"""What a broker learns from variables that are meant for other parts."""

import os


def has_api_key() -> bool:
    return bool(os.environ.get("ACTIOND_API_KEY", "").strip())
