"""Turns any exception into one sentence for the person."""

from runner.engine.faults import explain as explain
