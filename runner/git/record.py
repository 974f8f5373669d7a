"""What the controller remembers of a folder that it checked out."""

from msgspec import Struct

from runner.git.disk import Stat
from runner.git.trees import Entry


class Output(Struct, frozen=True, array_like=True, gc=False):
    """Something that set-up made, changed or deleted."""

    stat: Stat | None  # None if it deleted the file
    entry: Entry | None  # the content it left; None for an ignored file, which is not worth hashing
    replaced: Entry | None  # what the tree had there

    def is_intact(self, now: Stat | None) -> bool:
        if self.stat is None or now is None:
            return self.stat is now
        if self.stat.is_folder:
            return now.is_folder
        # Package managers link files from a cache, and every new link to one moves its `changed`.
        return (self.stat.mode, self.stat.size, self.stat.modified) == (now.mode, now.size, now.modified)


class Record(Struct):
    tree: str  # as last checked out
    latest: str  # that, or the last snapshot since
    written: dict[bytes, Stat] = {}  # each file, when it held what `tree` has
    outputs: dict[bytes, Output] = {}
    set_up_at: int | None = None  # in whole seconds; None while the folder is without its set-up
