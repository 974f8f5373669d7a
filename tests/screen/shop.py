"""A real repository whose agents are lines of shell."""

import json
import shlex

from runner.api import runs, start
from runner.model.plan import Order
from tests.support.repos import make_repo

CONTRACT = "Cheap items are never discounted."
TASK = "Members get 10% off every item."
PASS = {"verdict": "pass", "risk": "low"}
LOW = dict.fromkeys(("security", "business_impact", "blast_radius", "reversibility"), "low")
SIDES = [{"source": "task", "quote": TASK}, {"source": "contract.md", "quote": CONTRACT}]
ORDINARY = 'echo "price = $AIVP_ATTEMPT" > price.py'
RISKY = f"{ORDINARY}; mkdir -p auth; echo 'roles = [1]' > auth/policy.py"
HANGING = "echo started >&2; sleep 600"


def say(answer):
    return f"echo {shlex.quote(json.dumps(answer))}"


CONFLICTED = say({"conflict": {"question": "Are cheap items discounted?", "sides": SIDES}})
FINDING = {"severity": "major", "file": "price.py", "line": 1, "message": "The price is wrong."}
PICKY = f'if [ "$AIVP_ATTEMPT" = 0 ]; then {say({"verdict": "fail", "risk": "low", "findings": [FINDING]})}; else {say(PASS)}; fi'


def settings(generate=ORDINARY, review=None, more=""):
    writer = f'case "$AIVP_ROLE" in generate) {generate};; fix) {ORDINARY};; judge) {say(LOW)};; esac'
    return f"""
        agents.writer.command = {json.dumps(["sh", "-c", writer])}
        agents.reader.command = {json.dumps(["sh", "-c", review or say(PASS)])}
        roles = {{ generator = "writer", reviewer = "reader" }}
        gates.tests.run = "echo 1 passed"
        specs.paths = ["contract.md"]
        {more}
    """


def make_shop(folder, files=None, **agents):
    base = {"aivp.toml": settings(**agents), "contract.md": f"# Terms\n{CONTRACT}\n", "price.py": "price = None\n"}
    return make_repo(folder / "shop", base | (files or {}))


def begin(repo, task=TASK):
    return start.start(Order(task), repo).id


def rested(run_id):
    *_, run = runs.follow(run_id)
    return run


def last_fix_prompt(run_id):
    span = next(span for span in reversed(runs.get(run_id).spans) if span.title.endswith("fix"))
    return (runs.folder(run_id) / span.prompt).read_text()
