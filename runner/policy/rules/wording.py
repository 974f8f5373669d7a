"""Lists of names in a warning's sentence."""

from collections.abc import Iterable

from runner.secrets.masking import Masker

_SHOWN = 8
_NAME_CHARS = 80


def showable(names: Iterable[str]) -> list[str]:
    """A test's title is free text: it may be long, span lines or hold a credential."""
    masker = Masker()
    return [" ".join(masker.mask(name).split())[:_NAME_CHARS] for name in dict.fromkeys(names) if name]


def listed(names: list[str]) -> str:
    shown = ", ".join(showable(names[:_SHOWN]))
    return f"{shown} and {len(names) - _SHOWN} more" if len(names) > _SHOWN else shown
