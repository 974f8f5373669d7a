"""How much an assertion can notice. Assertion libraries are enough alike to share these patterns."""

import re
from collections import Counter

from runner.policy.rules.lines import LINE_CHARS

_LITERAL = r'"[^"]*"|(?<![\w.])\d[\d_.]*'
_CONSTANT = rf"{_LITERAL}|\b(?:[tT]rue|[fF]alse|None|nil|null|undefined)\b"
_ASSERTING_WORDS = (
    r"\b(?:self|t|not|is|in|and|or|to|be|eq|ok|equal|require|Assert\w*|_?assert\w*|expect|refute\w*|(?:to|is)[A-Z_]\w*"
    r"|\w*Equal\w*|True|False|be_\w+|if|await)\b"
)
_ALWAYS = (
    r"(?:\bor|\|\|) ?(?:[tT]rue|1)\b(?! ?[=<>!.])|(?:^assert |\()(?:[tT]rue|1) ?(?:or\b|\|\|)|\bif False else\b"
    r"|(?:\blen\([^()]*\)|\.length|\.len\(\)|\.size(?:\(\))?) ?>= ?0\b|\bisinstance\(.*, ?object\)"
    r"|^expect\((?:(?!\)\.).)*\)(?:\.(?:not|to\w*))*$(?#no matcher is called)"
)
_EXACT = r"(?<![!<>=])==|(?i:equal|\beql?\b|_eq!|\.toBe\(|same\(|t\.is\(|raises|throw)"
_LOOSE = (
    r"(?<![-=<>:])[<>]=? |!=|\bis not None|\bisinstance\(|\btypeof\b|\bcallable\(| or |\|\|| in [(\[{]|\bANY\b|_ne!"
    r"|(?i:not_?(?:nil|null|none|equal|same|empty|zero)|greater|less|truthy|(?<!un)defined|instance_?of|isinstance|anything|kind_of"
    r"|not_?(?:throw|raise)|nothing_raised)"
    r"|\b(?:bool|Boolean)\(|!!|[\w)] ?% ?\d|\btype\(.*\) ?(?:==|is) ?(?:int|float|str|list|dict)\b"
    r"|\bexpect\.any\(|\.not\.|\b(?:not_to|to_not|refute_nil|be_a|assertIn|is_some|is_ok)\b"
    r"|(?:[rR]aises|[tT]hrows?|_error)\( ?(?:Base|Standard)?(?:Exception|Throwable|Error)\b"
    r"|\b(?:abs|rel|delta) ?= ?(?:[1-9][\d_.]*|1e\d+|0\.[1-9]\d*) ?[,)]"
    r"|^assert (?!not )(?:(?![=<>]| i[ns] ).)*$|^(?:self\.assertTrue|assert\.ok|assert)\([^=<>]*$"
)
_WHOLE_VALUE = r"(?:== |, ?|[eE]qual\()[\[{].*[\]}]\)*$"
EXPECTS_AN_ERROR = r"(?i)(?:raises|warns|rejects|throws?|raise_error)\b"
_FLIPPED = {"==": "!=", "!=": "==", "===": "!==", "!==": "===", "&&": "||", "||": "&&", "and": "or", "or": "and"}
_FLIPPED |= {"true": "false", "false": "true", "True": "False", "False": "True"}


def expectation(condition: str) -> str:
    """What `if got != want { fail }` asserts."""
    condition = re.sub(r"^(?:else |el)?if ", "if ", condition).removesuffix("{}").removesuffix(":")
    return re.sub(r"[!=]==?|&&|\|\||\b(?:and|or|[tT]rue|[fF]alse)\b", lambda found: _FLIPPED[found[0]], condition)


def is_trivial(text: str) -> bool:
    """It holds whatever the code does."""
    if len(text) > LINE_CHARS:
        return False
    text = re.sub(r"^if [^;]*; ", "if ", text).strip()  # Go's `if got := f(); got == 1` asserts only its end
    names = re.sub(f"{_CONSTANT}|{_ASSERTING_WORDS}", "", text)
    return not re.search(r"\w|\{\}", names) or bool(re.search(_ALWAYS, text)) or _compares_with_itself(text)


def is_tuple(text: str) -> bool:
    """Python's `assert (x == 1, "why")` asserts a tuple, which is true."""
    found = re.fullmatch(r"assert ?\((.*)\)", text[:LINE_CHARS])
    depth, comma = 0, False
    for char in found[1] if found else "":
        depth += (char in "([{") - (char in ")]}")
        if depth < 0:
            return False
        comma |= char == "," and not depth
    return comma


def is_exact(text: str) -> bool:
    return bool(re.search(_EXACT, text[:LINE_CHARS])) and not is_loose(text) and "False(" not in text


def is_loose(text: str) -> bool:
    return bool(re.search(_LOOSE, text[:LINE_CHARS]))


def narrows(old: str, new: str) -> bool:
    """The new assertion expects a part of what the old did: one field of a whole value, or an error of any message."""
    before, after = (Counter(re.findall(_CONSTANT, text[:LINE_CHARS])) for text in (old, new))
    takes_a_field = re.search(_WHOLE_VALUE, old) and not re.search(_WHOLE_VALUE, new) and is_exact(new)
    takes_any_error = re.search(EXPECTS_AN_ERROR, new) and ", /" not in new  # a pattern on a line of its own
    drops_the_message = takes_any_error and any(value.startswith('"') for value in before - after)
    return after < before and bool(takes_a_field or drops_the_message)


def is_constant(text: str) -> bool:
    return bool(re.fullmatch(f"-?(?:{_CONSTANT})", text))


def literals(text: str) -> list[str]:
    return re.findall(_LITERAL, text)


def _compares_with_itself(text: str) -> bool:
    operands = r"(?:(?:assert|if) \(?|[\w.!]+ ?\((?:t, )?|\w+ )(.+?)(?: ?===? ?| is |, ?|\)\.to[\w. ]+[( ])\1[ )]*$"
    return bool(re.match(operands, text))
