"""Lists of names in a warning's sentence."""

from collections.abc import Iterable

from runner.secrets.masking import Masker

_NAME_CHARS = 80


def showable(names: Iterable[str]) -> list[str]:
    """A test's title is free text: it may be long, span lines or hold a credential."""
    masker = Masker()
    return [" ".join(masker.mask(name).split())[:_NAME_CHARS] for name in dict.fromkeys(names) if name]
