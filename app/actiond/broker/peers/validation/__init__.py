"""Checks what a peer sends before the broker acts on it or stores it."""
