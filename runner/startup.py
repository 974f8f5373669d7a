"""Makes AIVP's programs quick to start and to end."""

import atexit
import gc


def collect_rarely() -> None:
    """Call it before importing: modules are many objects and no garbage, so searching them only takes time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
