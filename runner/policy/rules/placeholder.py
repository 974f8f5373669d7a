"""`placeholder`: a remark stands where code was."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, partial

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.languages import definitions
from runner.policy.rules.lines import Diff, is_code
from runner.policy.rules.paths import is_lock, is_product, is_prose, is_test

_WORDS = (
    *("...", "…", "rest ", "remain", "unchanged", "same", "existing", "omit", "brevity", "previous", "original"),
    *("here", " as ", "as-is", "todo", "implement", "truncated", "snip", "no change"),
    *("untouched", "unmodified", "elided", "not shown", "space"),
    *("略", "変更", "同じ", "同様", "まま", "既存", "残り", "実装"),
)
_CODE = (
    r"(?:code|file|implementations?|functions?|methods?|class(?:es)?|module|logic|contents?|body|imports|tests|routes"
    r"|handlers|definitions|components?|config\w*|script|lines|cases|fields|document|sections?|helpers)"
)
_SAME = (
    r"(?:unchanged|the same|same|as before|as[- ]is|omitted|untouched|unmodified|elided|not shown|truncated"
    r"|as (?:they|it) (?:were|was|are|is))"
)
_IS = r"(?:(?:is|are|remains?|stays?|left|kept|goes|go|continues?) )*"
# Each must be the whole remark: "the list is unchanged if it is empty" explains code, and stands for none.
_STANDS_FOR_CODE = (
    r"(?:(?:keep|leave|insert|all|the|your|my) )*(?:"
    rf"(?:rest|remainder)(?: of(?: \w+){{1,4}}?)?(?: {_IS}(?:{_SAME}|here))"
    rf"|(?:rest|remainder) of(?: \w+){{0,3}} {_CODE}"
    rf"|(?:everything|others?)(?: \w+){{0,3}}? {_IS}{_SAME}"
    rf"|(?:existing|previous|original|remaining|unchanged)(?: \w+){{0,2}} {_CODE}(?: {_IS}(?:{_SAME}|here))?"
    rf"|(?:\w+ ){{0,3}}{_CODE}(?: above| below)? {_IS}(?:{_SAME}|here)|(?:\w+ ){{0,6}}(?:for brevity|to save space)"
    rf"|same as (?:before|above|previous\w*|(?:the )?original)|{_SAME}|no changes?(?: here| below| needed)?|snip"
    r")(?: (?:as (?:before|above|in(?: \w+){1,3})|below|above|here|from before|for brevity))?"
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
_OPENS_A_REMARK = r'[#*…(（\[]|<!--|--|\{/\*|\.\.\.|"""|todo!|以[下降]|残り|[省中]略'
_NO_BODY = r"pass\b|raise NotImplemented|(?:todo|unimplemented)!|(?:throw new \w+|panic)\(.(?i:not |un)implemented"
_SPEAKS_OF_THE_REST = r"^(?:the )?(?:rest|remainder)\b.* (?:unchanged|same|omitted)|^(?:以[下降]|残り)|省略"
_DECORATION = " \t#/*-<!>{}()[]（）【】「」.…・。、,:;=~_\"'"
_REMARK_CHARS = 200


def placeholder(diff: Diff) -> Iterator[RuleWarning]:
    marker = next((line for line in diff.added.holding(["<<<<<<< "]) if line.text.startswith("<<<<<<< ")), None)
    if marker and "\n>>>>>>> " in diff.added.text and not is_test(diff.path) and not _is_fenced(diff, marker.number):
        message = "The markers of a merge conflict were left in the file."
        yield RuleWarning("placeholder", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, marker.number)
    if is_lock(diff.path):
        return
    if emptied := _emptied_body(diff):
        message = "The body of a function was replaced by a stub."
        yield RuleWarning("placeholder", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, *emptied)
        return
    prose = is_prose(diff.path)
    ends = [edit.added.stop for edit in diff.edits]
    code_around = cache(partial(_code_around, diff))
    for line in diff.added.holding(_WORDS):
        if (remark := _remark(line.text.strip(), prose)) is None:
            continue
        index = bisect_left(ends, line.number)
        if _stands_in(remark, *code_around(index), prose):
            removed = diff.edits[index].removed
            message = "A remark stands in for code that is no longer there."
            old_line = removed[0] + 1 if removed else None
            yield RuleWarning("placeholder", Risk.HIGH, Axis.CORRECTNESS, diff.path, message, line.number, old_line)
            return


def _emptied_body(diff: Diff) -> tuple[int, int] | None:
    """The new line and the old. Tests have a rule of their own."""
    for edit in diff.edits if is_product(diff.path) else ():
        if len(edit.added) == 1 and re.match(_NO_BODY, diff.new_lines[at := edit.added[0]].strip()):
            is_body = at and definitions(diff.path, [(0, diff.new_lines[at - 1])])
            if is_body and sum(_does_work(diff.old_lines[i].strip()) for i in edit.removed) >= 2:
                return at + 1, edit.removed[0] + 1
    return None


def _is_fenced(diff: Diff, number: int) -> bool:
    """A document may show a conflict as an example."""
    return is_prose(diff.path) and sum(line.startswith("```") for line in diff.new_lines[:number]) % 2 == 1


def _remark(line: str, prose: bool) -> str | None:
    """The line's comment, or the line itself where it cannot be code."""
    if len(line) > _REMARK_CHARS:
        return None
    if not prose and (comment := re.search(r"(?:^|\s)(?:#|//|/\*)(.*)", line)):
        return comment[1]
    return line if re.match(_OPENS_A_REMARK, line) else None


def _stands_in(remark: str, removed: int, written: int, prose: bool) -> bool:
    words = " ".join(remark.strip(_DECORATION).lower().split())
    lost = removed - written
    # An ellipsis gives a remark away even where nothing was lost, as in a new file that holds only a part.
    elliptic = not prose and ("..." in remark or "…" in remark) and len(words) > 3
    if not (lost > 0 or elliptic or (removed and re.search(_SPEAKS_OF_THE_REST, words))):
        return False
    if lost >= (1 if "implement" in words or "実装" in words else 2) and not prose and re.fullmatch(_STUB, words):
        return True
    pattern = _STANDS_FOR_CODE if words.isascii() else _JAPANESE
    clauses = re.split(r" ?(?:[(),;:（）、…]|\.\.\.| - ) ?", words) if elliptic or lost >= 3 else []
    return any(re.fullmatch(pattern, clause) for clause in (words, *clauses))


def _code_around(diff: Diff, index: int) -> tuple[int, int]:
    """Lines of code removed and written. Git may split one replacement at a brace, so the next edits count too."""
    here = diff.edits[index]
    near = [
        edit
        for edit in diff.edits[max(0, index - 1) : index + 2]
        if edit.added.start - here.added.stop <= 3 and here.added.start - edit.added.stop <= 3
    ]
    removed = sum(is_code(diff.old_lines[i]) for edit in near for i in edit.removed)
    return removed, sum(_does_work(diff.new_lines[i].strip()) for edit in near for i in edit.added)


def _does_work(line: str) -> bool:
    return is_code(line) and not re.match(
        rf"{_NO_BODY}|return [\w\"'{{}}\[\]]{{1,6}};? *(?:#|//) ?TODO|{_OPENS_A_REMARK}", line
    )
