"""Runs one attempt of a handler."""
