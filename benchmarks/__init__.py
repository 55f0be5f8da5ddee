"""Measurements of speed. They are run by hand, on a quiet machine."""
