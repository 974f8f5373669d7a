"""Lists of names in a warning's sentence."""

_SHOWN = 8
_NAME_CHARS = 80


def listed(names: list[str]) -> str:
    """The first few, on one line."""
    from runner.secrets.masking import Masker  # a test's title is free text; most changes have no list to show

    masker = Masker()
    shown = ", ".join(" ".join(masker.mask(name).split())[:_NAME_CHARS] for name in names[:_SHOWN])
    return f"{shown} and {len(names) - _SHOWN} more" if len(names) > _SHOWN else shown
