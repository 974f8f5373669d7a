"""A text-only model as an agent."""
