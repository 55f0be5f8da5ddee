"""Workflows beside DBOS and Restate, and at ten times the size."""
