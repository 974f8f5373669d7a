"""Every key, declared once. This table feeds the bindings, the footer, help, the palette and `[tui.keys]`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from textual.binding import Binding, BindingType
from textual.keys import format_key


def _key(name: str, keys: str, description: str, action: str = "") -> Binding:
    return Binding(keys, action or name, description, show=False, id=name)


def _decision(name: str, keys: str, description: str) -> Binding:
    return _key(name, keys, description, f"decide({name!r})")


def _tab(name: str, keys: str) -> Binding:
    return _key(name, keys, f"Open the {name.title()} tab", f"tab({name!r})")


DECIDE = [
    _decision("approve", "a", "Approve the change, or allow the command"),
    _decision("reject", "x", "Reject the change, or deny the command"),
    _decision("retry", "r", "Retry: grant one more fix"),
    _decision("pick_first", "1", "Pick the first side of a conflict"),
    _decision("pick_second", "2", "Pick the second side of a conflict"),
    _decision("ruling", "w", "Write a ruling"),
    _decision("resume", "R", "Resume a stopped run"),
    _decision("cancel", "X", "Cancel a running run"),
    _decision("apply", "A", "Apply the result to your checkout"),
    _decision("undo", "U", "Undo the apply"),
]
TABS = [_tab("decision", "i"), _tab("diff", "d"), _tab("logs", "l"), _tab("review", "v"), _tab("timeline", "t")]
AROUND = [
    _key("next_run", "J", "Go to the next run", "step(1)"),
    _key("previous_run", "K", "Go to the previous run", "step(-1)"),
    _key("pane", "tab,shift+tab", "Change pane"),
    _key("back", "escape", "Back out"),
    _key("zoom", "z", "Hide or show the list of runs"),
    _key("search", "slash", "Filter the runs, or search in Diff and Logs"),
    _key("new", "n", "Start a new run", "app.new_run"),
    _key("edit", "e", "Open the file concerned in $EDITOR"),
    _key("copy", "Y", "Copy the page as text"),
    _key("stats", "S", "Show statistics", "app.stats"),
    _key("init", "I", "Write aivp.toml for this repository", "app.init"),
    _key("theme", "T", "Switch to the next theme", "app.next_theme"),
    _key("help", "question_mark", "Show help", "app.help"),
    _key("suspend", "ctrl+z", "Go to the shell; fg comes back", "app.suspend_process"),
    _key("quit", "q", "Quit; runs go on", "app.quit"),
]
PALETTE = _key("palette", "ctrl+p", "Open the command palette", "command_palette")
MOVE = [
    _key("down", "j,down", "Down", "move(1)"),
    _key("up", "k,up", "Up", "move(-1)"),
    _key("page_down", "ctrl+d,pagedown", "Half a page down", "page(1)"),
    _key("page_up", "ctrl+u,pageup", "Half a page up", "page(-1)"),
    _key("top", "g,home", "To the top"),
    _key("bottom", "G,end", "To the end"),
]
STRAY_SPACE = _key("leave_out", "space", "Outside the diff, say where files are left out", "explain_leaving_out")
OPEN = _key("open", "enter", "From the list, go into the open tab", "screen.pane")
CONFIRM = _key("confirm", "y", "Confirm")
DECLINE = _key("decline", "n", "Decline", "back")
ACCEPT_SECRET = _key("accept_secret", "exclamation_mark", "Confirm a change that adds a secret")
NOTE = _key("note", "w,tab", "Add a note to a retry")
START = _key("start", "ctrl+s,ctrl+enter", "Start the new run")
BACK = _key("back", "escape", "Back out")

MAIN = [*DECIDE, *TABS, *AROUND]
GROUPS = {
    "Decide": DECIDE,
    "In a dialog": [CONFIRM, DECLINE, ACCEPT_SECRET, NOTE, START],
    "Look": TABS,
    "Move": [*MOVE, OPEN],
    "Everywhere": [*AROUND, PALETTE],
}
BY_NAME = {binding.id: binding for group in GROUPS.values() for binding in group}


def bindings(*declared: Binding) -> list[BindingType]:
    return list(declared)


def closing(name: str) -> Binding:
    """That key, as a way out of a dialog."""
    return replace(BY_NAME[name], action="back")


class KeyNames:
    """Spells keys as this person has mapped them."""

    def __init__(self, keymap: Mapping[str, str]) -> None:
        self.keymap = keymap

    def __call__(self, name: str) -> str:
        return self.of(BY_NAME[name])[0]

    def of(self, binding: Binding) -> list[str]:
        keys = self.keymap.get(binding.id or "") or binding.key
        return [_spell(key.strip()) for key in keys.split(",")]

    def problems(self, of_panes: Iterable[Binding]) -> list[str]:
        """A sentence for each name that does not exist, and for each key that now hides another."""
        from difflib import get_close_matches

        known = {binding.id or "": binding for binding in [*of_panes, *BY_NAME.values()]}
        problems = []
        for name in self.keymap:
            if name not in known:
                nearest = get_close_matches(name, known, 1, 0)[0]
                problems.append(f"[tui.keys] has no action {name!r}. The nearest is {nearest!r}; help lists them all.")
        taken: dict[str, str | None] = {}
        for binding in [*MAIN, *MOVE, PALETTE]:
            for key in self.of(binding):
                if (other := taken.setdefault(key, binding.id)) != binding.id:
                    problems.append(f"[tui.keys] gives {key} to both {other} and {binding.id}. Move one of them.")
        return problems


def _spell(key: str) -> str:
    *modifiers, base = key.split("+") if len(key) > 1 else [key]
    named = {"escape": "Esc", "enter": "Enter", "tab": "Tab", "space": "Space"}
    return "-".join([*map(str.title, modifiers), named.get(base) or format_key(base)])
