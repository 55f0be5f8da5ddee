"""Server-Sent Event streams."""
