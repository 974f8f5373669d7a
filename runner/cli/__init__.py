"""The `aivp` command."""
