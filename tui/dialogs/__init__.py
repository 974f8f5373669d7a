"""Screens that open over the main one. They are imported when first needed."""
