"""A small shop and scripted agents, played through the real controller."""
