"""Starts and supervises the parts."""
