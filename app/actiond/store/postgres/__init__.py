"""PostgreSQL, for several machines."""
