"""Everything a person can do. The TUI and the CLI are thin drivers of these modules."""
