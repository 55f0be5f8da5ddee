"""What one client's heavy load costs another client."""
