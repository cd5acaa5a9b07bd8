"""Asking a server about many directories or sessions at once, where one that fails must not hide the rest."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from inbox.sources.interface import Gone, Rejected, SourceError, Unreachable

T = TypeVar("T")

_pool = ThreadPoolExecutor(8, "snapshot")


@dataclass
class Gathered(Generic[T]):
    """Each is keyed by the thing that was asked about. Nothing may be concluded about a thing in `failures`."""

    answers: dict[Any, list[T]] = field(default_factory=dict)
    failures: dict[Any, SourceError] = field(default_factory=dict)
    # Things that exist, but that the server refused to tell of. Their answers are empty.
    refusals: dict[Any, SourceError] = field(default_factory=dict)

    @property
    def found(self) -> list[T]:
        return [found for answer in self.answers.values() for found in answer]

    def merged(self, other: "Gathered[T]") -> "Gathered[T]":
        """Joins two inquiries about the same things. A thing may then have both a failure and part of an answer."""
        things = self.answers | other.answers
        answers = {thing: self.answers.get(thing, []) + other.answers.get(thing, []) for thing in things}
        return Gathered(answers, self.failures | other.failures, self.refusals | other.refusals)

    def all_or_raise(self) -> list[T]:
        if self.failures:
            raise next(iter(self.failures.values()))
        return self.found


def gather(fetch: Callable[[Any], Iterable[T]], things: Iterable[Any]) -> Gathered[T]:
    calls = {thing: _pool.submit(lambda thing: list(fetch(thing)), thing) for thing in things}
    gathered: Gathered[T] = Gathered()
    for thing, call in calls.items():
        try:
            gathered.answers[thing] = call.result()
        except Gone:
            gathered.answers[thing] = []
        except Rejected as error:
            gathered.answers[thing] = []
            gathered.refusals[thing] = error
        except Unreachable:
            for waiting in calls.values():
                waiting.cancel()
            raise
        except SourceError as error:
            gathered.failures[thing] = error
    return gathered
