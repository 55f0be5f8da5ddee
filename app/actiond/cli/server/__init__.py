"""The commands that run a service or manage its data."""
