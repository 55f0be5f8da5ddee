"""A pool's supervisor, which runs no user code and manages the worker processes."""
