"""The rules of a queue, one to a file."""
