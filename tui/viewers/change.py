"""A change as one run of lines: files, their hunks, and the notes that belong at each place."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from re import Pattern
from typing import NamedTuple

from runner.model.change import FileChange
from tui.viewers.document import Document
from tui.viewers.notes import Note
from tui.viewers.patch import Hunk, Patch

HEADING = -1
SEARCH_BATCH = 2000


class Place(NamedTuple):
    file: int
    hunk: int = HEADING
    line: int = HEADING


TOP = Place(0)


class Change(Document[Place]):
    """`files` and `notes` are those of `patch`. With `flagged_first`, files that a rule warns of lead, worst first."""

    def __init__(self, patch: Patch, files: list[FileChange], notes: list[Note], flagged_first: bool = False) -> None:
        self.patch = patch
        self._sections = list(range(len(files)))
        if flagged_first:
            flagged = dict.fromkeys(note.path for note in notes if note.flag)
            ranks = {path: rank for rank, path in enumerate(flagged)}
            self._sections.sort(key=lambda n: min(ranks.get(name, len(ranks)) for name in files[n].names))
        self.files = [files[section] for section in self._sections]
        self.side_by_side = False
        self._by_name = {file.old_path: n for n, file in enumerate(self.files) if file.old_path}
        self._by_name |= {file.path: n for n, file in enumerate(self.files)}
        self.notes: dict[int | None, list[Note]] = {}  # by file; None for those on no changed file
        for note in notes:
            self.notes.setdefault(self._by_name.get(note.path), []).append(note)
        self._placed: dict[int, dict[Place, list[Note]]] = {}

    def hunks(self, file: int) -> list[Hunk]:
        return self.patch.hunks(self._sections[file])

    def section(self, file: int) -> bytes:
        return self.patch.section(self._sections[file])

    def hunk(self, place: Place) -> Hunk:
        return self.hunks(place.file)[place.hunk]

    def placed_notes(self, file: int) -> dict[Place, list[Note]]:
        if file not in self._placed:
            placed = defaultdict(list)
            for note in self.notes.get(file, []):
                placed[self._place_note(file, note)].append(note)
            self._placed[file] = placed
        return self._placed[file]

    def noted(self, flags_only: bool = False) -> list[Place]:
        places = {
            self.drawn_at(place)
            for file in self.notes
            if file is not None
            for place, notes in self.placed_notes(file).items()
            if not flags_only or any(note.flag for note in notes)
        }
        return sorted(places | {TOP} if None in self.notes and not flags_only else places)

    def locate(self, path: str, line: int | None = None, old_line: int | None = None) -> Place | None:
        """A line; failing that, the hunk before it; failing that, its file."""
        if (file := self._by_name.get(path)) is None:
            return None
        if place := self._find(file, line, old_line):
            return self.drawn_at(place)
        earlier = [
            n
            for n, hunk in enumerate(self.hunks(file))
            if hunk.new_start < (line or 0) or hunk.old_start < (old_line or 0)
        ]
        return Place(file, max(earlier, default=HEADING))

    def same_place(self, earlier: "Change", place: Place) -> Place:
        """Where a place in an earlier view of the change is now."""
        path = earlier.files[place.file].path
        if place.hunk == HEADING:
            return self.locate(path) or TOP
        line, old = earlier.cite(place)
        found = (self.locate(path, old_line=line) if old else self.locate(path, line)) or TOP
        return found._replace(line=HEADING) if place.line == HEADING and earlier.patch is self.patch else found

    def cite(self, place: Place) -> tuple[int, bool]:
        """A place's line number, and whether that counts in the old file. A heading stands for its first change."""
        if not self.hunks(place.file):
            return 1, False
        hunk = self.hunks(place.file)[max(place.hunk, 0)]
        index = len(hunk.signs) - len(hunk.signs.lstrip(" ")) if place.line == HEADING else self.beside(place)[-1].line
        old = hunk.signs[index] == "-"
        return hunk.number(index, old), old

    def beside(self, place: Place) -> list[Place]:
        """The lines drawn at a place: side by side, a removed line takes along the added one across from it."""
        other = self._opposite(place)
        return [place] if other is None else [place, place._replace(line=other)]

    def drawn_at(self, place: Place) -> Place:
        return min(self.beside(place))

    def at(self, fraction: float) -> Place:
        if fraction <= 0:
            return TOP
        file, fraction = _share(fraction, len(self.files))
        if not (hunks := self.hunks(file)):
            return Place(file)
        hunk, fraction = _share(fraction, len(hunks))
        place = Place(file, hunk, _share(fraction, len(hunks[hunk].lines))[0])
        return place if self.drawn_at(place) == place else self.before(place) or TOP

    def fraction(self, place: Place) -> float:
        within = 0.0
        if place.hunk != HEADING:
            within = (place.hunk + max(place.line, 0) / len(self.hunk(place).lines)) / len(self.hunks(place.file))
        return (place.file + within) / len(self.files)

    def after(self, place: Place) -> Place | None:
        if place.hunk != HEADING:
            hunk, line = self.hunk(place), place.line + 1
            if line < len(hunk.lines) and self.drawn_at(place._replace(line=line)).line != line:
                removed, added = hunk.edit(line)
                line = added.start + min(len(removed), len(added))
            if line < len(hunk.lines):
                return place._replace(line=line)
        return self.next_heading(place)

    def before(self, place: Place) -> Place | None:
        if place.line != HEADING:
            earlier = place._replace(line=place.line - 1)
        elif (heading := self.previous_heading(place)) is None or heading.hunk == HEADING:
            return heading
        else:
            earlier = heading._replace(line=len(self.hunk(heading).lines) - 1)
        if self.drawn_at(earlier) == earlier:
            return earlier
        return earlier._replace(line=self.hunk(earlier).edit(earlier.line)[0][-1])

    def next_heading(self, place: Place) -> Place | None:
        if place.hunk + 1 < len(self.hunks(place.file)):
            return Place(place.file, place.hunk + 1)
        return Place(place.file + 1) if place.file + 1 < len(self.files) else None

    def previous_heading(self, place: Place) -> Place | None:
        if place.line != HEADING:
            return Place(place.file, place.hunk)
        if place.hunk != HEADING:
            return Place(place.file, place.hunk - 1)
        return Place(place.file - 1, len(self.hunks(place.file - 1)) - 1) if place.file else None

    def text(self, place: Place) -> str:
        if place.hunk == HEADING:
            return self.files[place.file].path + "\n"
        if place.line == HEADING:
            return ""
        return self.hunk(place).lines[self.beside(place)[-1].line][1:].decode(errors="replace").rstrip("\r") + "\n"

    def search(self, pattern: Pattern[str], start: Place, backwards: bool) -> Iterator[Place | None]:
        for file in range(start.file, -1, -1) if backwards else range(start.file, len(self.files)):
            section = self.section(file).decode(errors="replace")
            if not (pattern.search(section) or pattern.search(self.files[file].path)):
                continue
            last = self.at(1) if file == len(self.files) - 1 else self.before(Place(file + 1)) or TOP
            walk = self.walk(start if file == start.file else last if backwards else Place(file), backwards)
            _, places = next(groupby(walk, key=lambda place: place.file))
            while batch := list(islice(places, SEARCH_BATCH)):
                yield from (place for place in batch if pattern.search(self._searched(place)))
                yield None

    def _searched(self, place: Place) -> str:
        if place.line == HEADING:
            return self.text(place)
        return b"\n".join(self.hunk(place).lines[at.line][1:] for at in self.beside(place)).decode(errors="replace")

    def _opposite(self, place: Place) -> int | None:
        return self.hunk(place).opposite(place.line) if self.side_by_side and place.line != HEADING else None

    def _find(self, file: int, line: int | None, old_line: int | None) -> Place | None:
        for number, old in ((line, False), (old_line, True)):
            for n, hunk in enumerate(self.hunks(file) if number else []):
                if number and (index := hunk.find(number, old)) is not None:
                    return Place(file, n, index)
        return None

    def _place_note(self, file: int, note: Note) -> Place:
        if note.tone != "deletion":
            return self._find(file, note.line, note.old_line) or Place(file)
        losses = [hunk.signs.count("-") - hunk.signs.count("+") for hunk in self.hunks(file)]
        return Place(file, losses.index(max(losses)) if losses else HEADING)


def _share(fraction: float, count: int) -> tuple[int, float]:
    """Which of `count` equal parts a fraction falls in, and how far into it."""
    part = min(int(fraction * count), count - 1)
    return part, fraction * count - part
