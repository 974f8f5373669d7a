"""A real repository with scripted agents, and the runs that a screen finds in it."""

from runner.api import runs, start
from runner.model.plan import Order
from tests.support.story import CONFLICT, Project, says, vote

ORDINARY = 'echo "price = $AIVP_ATTEMPT" > price.py'
RISKY = f"{ORDINARY}; mkdir -p auth; echo 'roles = [1]' > auth/policy.py"
HANGING = "echo started >&2; sleep 600"
CONFLICTED = says(conflict=CONFLICT)
PICKY = [vote("major"), vote()]


def make_shop(folder, files=None, **scripts):
    files = {"price.py": "price = None\n", **(files or {})}
    return Project(folder, files, **{"generate": ORDINARY, "fix": ORDINARY, **scripts}).root


def begin(repo, task="Say new"):
    return start.start(Order(task), repo).id


def rested(run_id):
    *_, run = runs.follow(run_id)
    return run


def last_fix_prompt(run_id):
    span = next(span for span in reversed(runs.get(run_id).spans) if span.title.endswith("fix"))
    return (runs.folder(run_id) / span.prompt).read_text()
