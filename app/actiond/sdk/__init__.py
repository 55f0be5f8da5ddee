"""What handlers are written with, and the runner of one attempt."""
