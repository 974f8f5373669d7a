"""Makes keys that are typed ahead act as if each had waited for the screen.

Textual sends a key to the widget that has the focus when it arrives, and runs its binding later. So the text after
`n` would go to the list, not to the form. Here each binding runs to its end before the next key is routed.
"""

import asyncio
from contextlib import suppress

from textual.app import App
from textual.dom import DOMNode
from textual.events import Key

PATIENCE_SECONDS = 0.5
ALT_DIGITS = {"¡": "1", "™": "2"}  # Textual's names for Alt-1 and Alt-2


def as_typed(app: App[None], event: Key) -> list[Key]:
    """Esc and a key that arrive together read as Alt and that key. Then `a` Esc `x` `y` would approve."""
    typed = event.character
    joined = event.key.startswith("alt+") or (typed in ALT_DIGITS and not _is_typing(app))
    if not (typed and joined) or event.is_forwarded or event.key in app.active_bindings:
        return [event]
    typed = ALT_DIGITS.get(typed, typed)
    return [Key("escape", None), Key(typed, typed)]


async def press_in_turn(app: App[None], event: Key) -> bool:
    """Whether a binding took the key."""
    active = None if event.is_forwarded or not app.app_focus else app.active_bindings.get(event.key)
    if active is None or not active.enabled:
        return False
    screen = app.screen
    if app.focused and _is_typing(app):
        await _caught_up(app.focused)  # a text box first takes in what was typed before this key
    if not await app.run_action(active.binding.action, active.node):
        return False
    app.refresh_bindings()  # what the keys do may have changed, and the footer says what they do
    for node in active.node.ancestors_with_self[:-1]:  # a message that the action posted gets to its handler
        if app.screen is screen:
            await _caught_up(node)
    return True


def _is_typing(app: App[None]) -> bool:
    return app.focused is not None and app.focused.check_consume_key("a", "a")


async def _caught_up(node: DOMNode) -> None:
    done = asyncio.Event()
    if node.call_later(done.set):
        with suppress(TimeoutError):  # it may be removed with the call still in its queue
            await asyncio.wait_for(done.wait(), PATIENCE_SECONDS)
