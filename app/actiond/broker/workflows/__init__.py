"""Keeps the named calls of workflows: steps, children, waits and questions."""
