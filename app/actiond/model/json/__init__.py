"""Reads and writes JSON and JSON-LD."""
