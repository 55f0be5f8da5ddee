"""A pool: a supervisor that runs no user code, and the worker processes that do."""
