"""The `aivp-tui` screen."""
