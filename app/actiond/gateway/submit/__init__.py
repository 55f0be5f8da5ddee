"""Reads a submitted action from a request, and passes it to the broker."""
