"""A run, written up for people and tools elsewhere."""
