"""Runs one job in a process of its own, as a worker does: `worker ROOT MODE PARTY PROGRAM...`. SIGTERM cancels it."""

import asyncio
import signal
import sys
from pathlib import Path

from tests.process.machine import Machine


async def main(root, mode, party, *argv):
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, asyncio.current_task().cancel)
    await Machine(Path(root), mode).run(argv, party=party)


asyncio.run(main(*sys.argv[1:]))
