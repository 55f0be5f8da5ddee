"""The one guarded HTTP client, for all that the service calls."""
