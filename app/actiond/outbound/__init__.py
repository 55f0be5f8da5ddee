"""The HTTP client for every request that the service makes to other hosts."""
