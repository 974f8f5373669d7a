"""Reads `aivp.toml`."""
