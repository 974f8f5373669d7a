"""The Diff and Logs tabs. They read and draw only the lines in view, so the size of a change or a log costs nothing."""
