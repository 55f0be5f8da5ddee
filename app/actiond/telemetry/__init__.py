"""Logs and traces, for every component."""
