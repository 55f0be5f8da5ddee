"""Action types, as pools define them."""
