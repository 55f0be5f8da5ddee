"""One action: its phases, its stored record and how clients see it."""
