"""`tests_weakened`: the ways to turn a red gate green without mending the code."""
