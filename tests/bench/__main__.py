"""Runs every benchmark, or those named: `python -m tests.bench [TOPIC]...`"""

import subprocess
import sys

TOPICS = ["screen", "runs", "commands", "gates", "rules", "guard", "growth"]

for topic in sys.argv[1:] or TOPICS:
    print(f"\n# {topic}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.bench.{topic}"], check=True)
