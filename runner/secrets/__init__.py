"""Recognises secret files and credentials, and masks their values."""
