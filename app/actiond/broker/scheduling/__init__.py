"""Decides which action runs next, on which worker, and for how long."""
