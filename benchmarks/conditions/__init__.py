"""What actiond keeps of its speed under harder conditions."""
