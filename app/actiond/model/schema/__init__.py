"""Reads JSON Schemas, and validates values against them."""
