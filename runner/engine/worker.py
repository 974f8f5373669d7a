"""The detached process of one run: `python -m runner.engine.worker RUN LOCK_FD`."""

import sys

from runner.startup import collect_rarely

if __name__ == "__main__":
    collect_rarely()
    from runner.engine.shift import work_shift

    work_shift(sys.argv[1], int(sys.argv[2]))
