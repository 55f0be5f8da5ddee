"""The typed, versioned messages that the components exchange over ZeroMQ."""
