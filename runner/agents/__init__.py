"""Talks to coding agents."""
