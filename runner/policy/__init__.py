"""The decisions of a run, without I/O: what comes next, what it may cost, and how risky it is."""
