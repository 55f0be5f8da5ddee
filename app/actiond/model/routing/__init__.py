"""The URLs at which actions are submitted."""
