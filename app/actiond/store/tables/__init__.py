"""The SQL of each table, which both databases run."""
