"""Pure functions from recorded data to what a person reads. None of them does I/O."""
