"""What happens to one action, from its acceptance to its outcome."""
