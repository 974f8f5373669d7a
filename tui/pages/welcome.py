"""What the Decision tab says while no run is open."""

from rich.console import RenderableType

from tui.keys import KeyNames
from tui.look import INFO, MUTED, WARN, key_hint, text
from tui.pages.layout import grid, page

PROMISE = (
    "An agent writes the change, your gates test it, and another agent reviews it. "
    "A safe change finishes on a branch by itself. Only real decisions come to this inbox."
)
DEMO = text(("To look around without an account: ", MUTED), ("aivp-tui --demo", INFO))


def welcome(key: KeyNames, *, in_repository: bool, configured: bool, filtered: bool) -> RenderableType:
    if filtered:
        return page(text(("No run matches the filter.", "bold")), key_hint(key("back"), "clears it", "screen.back"))
    if not in_repository:
        advice = "Change to your project's folder and start aivp-tui there, or make this one a repository: git init"
        return page(text(("This folder is not in a git repository.", f"bold {WARN}")), text(advice), DEMO)
    steps = [
        (key_hint(key("new"), "new run", "app.new_run"), "Type a task. You see the agents and the budget first."),
        (key_hint(key("help"), "help", "app.help"), "Every key."),
    ]
    if not configured:
        setup = "Write aivp.toml from the tests and agents found here. You see it first."
        steps.insert(0, (key_hint(key("init"), "set up", "app.init"), setup))
    title = "No runs yet." if configured else "This repository has no aivp.toml yet."
    return page(text((title, "bold")), text(PROMISE), grid(([hint], text((more, MUTED))) for hint, more in steps), DEMO)
