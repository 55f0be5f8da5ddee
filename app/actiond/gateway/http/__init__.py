"""Requests, responses and the HTTP connection."""
