"""Checks that a run could work here, without calling a model."""
