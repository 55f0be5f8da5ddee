"""The HTTP server. A gateway stores nothing itself, and never imports user code."""
