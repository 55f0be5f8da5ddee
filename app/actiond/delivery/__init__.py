"""Callbacks and forwarding, as built-in workers."""
