"""Turns what a client sent into a valid action."""
