"""A worker process, which imports the target and runs its handlers."""
