"""Imports a target, and turns its functions and classes into handlers."""
