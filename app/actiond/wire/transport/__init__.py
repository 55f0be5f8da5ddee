"""The ZeroMQ sockets that carry the messages."""
