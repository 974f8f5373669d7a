"""`policy_changed`: edits to what judges a change."""
