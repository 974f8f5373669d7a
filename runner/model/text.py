"""Making outside text safe to draw: no control code ever reaches the terminal."""

import re

COLOUR_CODE = re.compile(r"(\x1b\[[0-9;]{0,64}m)")
_CONTROL = re.compile(
    r"""\x1b\[[0-?]*[ -/]*[@-~]                     # cursor, erasing, colours
      | \x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)   # clipboard, titles, links
      | \x1b[ -/]*[0-~]
      | [\x00-\x08\x0b-\x1f\x7f-\x9f]""",
    re.VERBOSE,
)
# These reorder text or hide in it, so that what a person reads is not what a machine does.
_DECEPTIVE = r"\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f"
SPELLED = re.compile(r"[␀-␟]|<U\+[0-9A-F]{4,5}>")
_PLAIN = bytes(range(ord(" "), ord("~") + 1)) + b"\t\n"
_HIDDEN = re.compile(f"[{_DECEPTIVE}]")
_UNPRINTABLE = re.compile(rf"[\x00-\x08\x0a-\x1f\x7f-\x9f{_DECEPTIVE}]")


def literal(text: str) -> str:
    """Drop control codes, keep line breaks and tabs, and spell out characters that would reorder or hide text."""
    if text.isascii() and not text.encode().translate(None, _PLAIN):  # most output; many times quicker
        return text
    return _HIDDEN.sub(_spell, _CONTROL.sub("", text))


def spelled_out(line: str) -> str:
    """One line with each control character as a symbol. For code, where dropping a sequence could hide a change."""
    return _UNPRINTABLE.sub(_spell, line).expandtabs(4)


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(ord("␀") + code) if code < ord(" ") else f"<U+{code:04X}>"
