"""Picking facts out of a list."""

from collections.abc import Collection, Iterable, Sequence
from math import inf
from operator import attrgetter
from typing import TypeVar

from mappers.facts import Fact

FactT = TypeVar("FactT", bound=Fact)
_concepts = attrgetter("meaning.concepts")


class Facts(list[FactT]):
    """A list that is never changed, and is searched many times, mostly for what it does not hold."""

    def __init__(self, facts: Iterable[FactT]) -> None:
        super().__init__(facts)
        self.concepts: frozenset[str] = frozenset().union(*map(_concepts, self))


def latest(facts: Sequence[FactT]) -> list[FactT]:
    """Several, where they tie in time."""
    if len(facts) < 2:
        return list(facts)
    newest = max([fact.time - fact.zone_doubt for fact in facts])
    return [fact for fact in facts if fact.until + fact.zone_doubt >= newest]


def first(facts: Sequence[FactT]) -> list[FactT]:
    oldest = min((fact.until + fact.zone_doubt for fact in facts), default=-inf)
    return [fact for fact in facts if fact.time - fact.zone_doubt <= oldest]


def of_kind(facts: Collection[FactT], concepts: frozenset[str]) -> list[FactT]:
    if not facts or (type(facts) is Facts and concepts.isdisjoint(facts.concepts)):
        return []
    return [fact for fact in facts if not concepts.isdisjoint(fact.meaning.concepts)]
