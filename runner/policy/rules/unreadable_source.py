"""`unreadable_source`: something will run or be followed that neither rules nor reviewers can read."""

import posixpath
import re
from collections.abc import Iterator

from runner.model.change import RuleWarning
from runner.model.risk import Axis, Risk
from runner.policy.rules.lines import Diff
from runner.policy.rules.paths import is_source, is_test

_EXECUTABLE, _LINK = "100755", "120000"
_COMPILED = (".so", ".dylib", ".dll", ".exe", ".pyd", ".node", ".jar", ".class", ".wasm", ".whl")
_ASSET = (
    r"(?i)\.(?:png|jpe?g|gif|webp|avif|bmp|tiff?|ic(?:o|ns)|psd|pdf|[ot]tf|eot|woff2?|mp[34]|ogg|wav|flac|webm|mov|mo"
    r"|(?:doc|xls|ppt)x?|zip|t?gz|bz2|xz|zst|bin|dat|db|sqlite3?|parquet|np[yz]|lockb)$"
)


def unreadable_source(diff: Diff) -> Iterator[RuleWarning]:
    if why := _why(diff):
        yield RuleWarning("unreadable_source", Risk.HIGH, Axis.SECURITY, diff.path, f"{diff.path} {why}.")


def _why(diff: Diff) -> str | None:
    change = diff.change
    if change.new_mode == _LINK:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(diff.path), diff.after))
        return "is a link that leaves the project's files" if target.split("/")[0] in ("", "..", ".git") else None
    is_same = (change.old_blob, change.old_mode) == (change.new_blob, change.new_mode)
    if not change.binary or change.status == "deleted" or is_same:
        return None
    if is_source(diff.path):  # one NUL byte in a comment is enough
        return "is source but not text, so nothing can read its change"
    is_asset = re.search(_ASSET, diff.path)
    if diff.path.endswith(_COMPILED) or (change.new_mode == _EXECUTABLE and not is_asset):
        return "is a compiled program, which nothing can review"
    return (
        None if is_asset or is_test(diff.path) else "is neither text nor a known kind of asset, so nothing can read it"
    )
