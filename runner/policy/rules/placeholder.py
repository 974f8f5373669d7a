"""`placeholder`: a remark stands where code was."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.lines import Diff, Line, is_code
from runner.policy.rules.paths import is_lock, is_prose

_WORDS = (
    *("...", "…", "rest ", "remain", "unchanged", "same", "existing", "omit", "brevity", "previous", "original"),
    *("here", "as before", "as is", "as-is", "todo", "implement", "truncated", "snip", "no change"),
    *("略", "変更", "同じ", "同様", "まま", "既存", "残り", "実装"),
)
_CODE = (
    r"(?:code|file|implementations?|functions?|methods?|class(?:es)?|module|logic|contents?|body|imports|tests|routes"
    r"|handlers|definitions|components?|config\w*|script|lines|cases|fields|document|sections?|helpers)"
)
_SAME = r"(?:unchanged|the same|same|as before|as[- ]is|omitted|untouched|unmodified|elided|not shown|truncated)"
_IS = r"(?:(?:is|are|remains?|stays?|left|kept|goes|go|continues?) )*"
# Each must be the whole remark: "the list is unchanged if it is empty" explains code, and stands for none.
_STANDS_FOR_CODE = (
    r"(?:(?:keep|leave|insert|all|the|your|my) )*(?:"
    rf"(?:rest|remainder)(?: of(?: \w+){{1,4}}?)?(?: {_IS}(?:{_SAME}|here))"
    rf"|(?:rest|remainder) of(?: \w+){{0,3}} {_CODE}"
    rf"|(?:everything else|others?)(?: \w+){{0,3}}? {_IS}{_SAME}"
    rf"|(?:existing|previous|original|remaining|unchanged)(?: \w+){{0,2}} {_CODE}(?: {_IS}(?:{_SAME}|here))?"
    rf"|(?:\w+ ){{0,3}}{_CODE}(?: above| below)? {_IS}(?:{_SAME}|here)|(?:\w+ ){{0,6}}for brevity"
    rf"|same as (?:before|above|previous\w*|(?:the )?original)|{_SAME}|no changes?(?: here| below| needed)?|snip"
    r")(?: (?:as before|as above|below|above|here|from before|for brevity))?"
)
_JAPANESE = (
    r"(?:(?:以下|以降|残り|他|その他|ほか|既存|元|前回?|以前|上記|これ以[降下外]|それ以外|ここ)[^。]{0,20}?)?"
    r"(?:[省中後前]?略|変更(?:は)?(?:なし|無し|ありません|しない|不要)|同じ|同様|そのまま|元のまま|のまま)"
    r"(?:です|します|する|とする|維持|残す)?|(?:ここに)?(?:既存|元|残り)の(?:コード|処理|実装|関数|メソッド)(?:が続く|が続きます|が入る)?"
    r"|[^。]{1,20}(?:は|を)(?:省略|変更なし)(?:します)?"
)
_STUB = (
    r"|(?:todo:? )?(?:re-?)?implement(?: (?:this|me|later|\w+))*|todo|(?:todo:? )?(?:ここに|後で|あとで)?実装(?:する)?"
)
_DECORATION = " \t#/*-<!>{}()[]（）【】「」.…・。、,:;=~_\"'"
_REMARK_CHARS = 200


def placeholder(diff: Diff) -> Iterator[RuleWarning]:
    if is_lock(diff.path):
        return
    ends = [edit.added.stop for edit in diff.edits]
    lost_at: dict[int, int] = {}
    for line in diff.added.holding(_WORDS):
        remark = _remark(line, is_prose(diff.path))
        if remark is None:
            continue
        index = bisect_left(ends, line.number)
        if index not in lost_at:
            lost_at[index] = _code_lost(diff, index)
        if _stands_in(remark, line.text, lost_at[index], is_prose(diff.path)):
            removed = diff.edits[index].removed
            message = "A remark stands in for code that is no longer there."
            old_line = removed[0] + 1 if removed else None
            yield RuleWarning("placeholder", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, line.number, old_line)
            return


def _remark(line: Line, prose: bool) -> str | None:
    """The line's comment, or the line itself where it cannot be code."""
    text = line.text.strip()
    if not text.startswith(("#", "//", "/*", "*", "<!--", "--", "{/*", "...", "…", "(", "（", "[", '"""', "todo!")):
        found = None if prose else re.search(r"\s(?:#|//|/\*)(.*)", text)
        if not found:
            return text if re.match(r"以[下降]|残り|省略|中略", text) else None
        text = found[1]
    return " ".join(text.strip(_DECORATION).lower().split()) if len(text) <= _REMARK_CHARS else None


def _stands_in(remark: str, line: str, lost: int, prose: bool) -> bool:
    # An ellipsis gives a remark away even where nothing was lost, as in a new file that holds only a part.
    elliptic = not prose and ("..." in line or "…" in line) and len(remark) > 3
    if lost <= 0 and not elliptic:
        return False
    if lost >= 2 and not prose and re.fullmatch(_STUB, remark):
        return True
    pattern = _STANDS_FOR_CODE if remark.isascii() else _JAPANESE
    clauses = [remark, *re.split(r" ?(?:[(),;:（）、…]|\.\.\.| - ) ?", remark)] if elliptic or lost >= 3 else [remark]
    return any(re.fullmatch(pattern, clause) for clause in clauses)


def _code_lost(diff: Diff, index: int) -> int:
    """Git may split one replacement at a blank line or a brace, so edits next to this one count too."""
    here = diff.edits[index]
    near = [
        diff.sides(edit)
        for edit in diff.edits[max(0, index - 1) : index + 2]
        if edit.added.start - here.added.stop <= 3 and here.added.start - edit.added.stop <= 3
    ]
    return sum(sum(map(is_code, removed)) - sum(map(_does_work, added)) for removed, added in near)


def _does_work(line: str) -> bool:
    return is_code(line) and not re.match(
        r'\s*+(?:pass\b|\.\.\.|…|todo!|"""|[（(\[]?(?:以[下降]|残り|省略|中略|rest ))', line
    )
