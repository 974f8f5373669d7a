"""What a pager scrolls through: lines that know their neighbours, so that nothing has to be counted in advance."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from re import Pattern
from typing import Any, Generic, Protocol, TypeVar


class Ordered(Protocol):
    def __lt__(self, other: Any, /) -> bool: ...


P = TypeVar("P", bound=Ordered)  # the place of a line


class Lines(ABC, Generic[P]):
    """There is always at least one line."""

    @abstractmethod
    def at(self, fraction: float) -> P:
        """The line that far through: the first for 0, the last for 1."""

    @abstractmethod
    def fraction(self, place: P) -> float: ...

    @abstractmethod
    def after(self, place: P) -> P | None: ...

    @abstractmethod
    def before(self, place: P) -> P | None: ...

    def walk(self, place: P, backwards: bool = False) -> Iterator[P]:
        """From a line, itself included, to the end or the start."""
        step = self.before if backwards else self.after
        current: P | None = place
        while current is not None:
            yield current
            current = step(current)


class Document(Lines[P]):
    """Lines that can be searched and copied."""

    @abstractmethod
    def text(self, place: P) -> str:
        """A line as it is copied, with its line break."""

    @abstractmethod
    def search(self, pattern: Pattern[str], start: P, backwards: bool) -> Iterator[P | None]:
        """Matching lines from `start` on. None comes between batches of work, where the search can be given up."""
