"""The durable state of the service. Only the broker writes to it."""
