"""All use of git, and the only place that normalises a path."""
