"""Runs the named calls of a workflow inside one attempt."""
