"""Turns Python values into the JSON of inputs, results and saved state."""
