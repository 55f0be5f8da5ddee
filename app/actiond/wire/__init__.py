"""The typed, versioned messages that the parts exchange over ZeroMQ."""
