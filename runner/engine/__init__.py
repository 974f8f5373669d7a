"""The worker that performs what policy decides."""
