"""Widgets of the main screen. Each is given its data, and posts messages."""
