"""Decision trees. A question that the inputs leave open is followed down both of its branches."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from riskmodels.conditions import Condition
from riskmodels.inputs import Input, Value, between
from riskmodels.model import Estimate, Model, Output, Swings


@dataclass(frozen=True)
class Leaf:
    group: str
    risk: float | None = None


@dataclass(frozen=True)
class Fork:
    question: Condition
    yes: "Fork | Leaf"
    no: "Fork | Leaf"


@dataclass(frozen=True)
class Route:
    """One way from the root to a leaf."""

    turns: tuple[tuple[Condition, bool], ...]
    leaf: Leaf


def _routes(node: Fork | Leaf, values: Mapping[str, Value], *turns: tuple[Condition, bool]) -> Iterator[Route]:
    if isinstance(node, Leaf):
        yield Route(turns, node)
        return
    holds = node.question.holds(values)
    for answer, branch in ((True, node.yes), (False, node.no)):
        if holds in (answer, None):
            yield from _routes(branch, values, *turns, (node.question, answer))


def _outline(node: Fork | Leaf, depth: int) -> str:
    if isinstance(node, Leaf):
        return f"`{node.group}`" + ("" if node.risk is None else f", {node.risk:.1%}")
    bullet = f"\n{'  ' * depth}-"
    if_yes, if_no = _outline(node.yes, depth + 1), _outline(node.no, depth + 1)
    return f"{node.question.text}?{bullet} yes: {if_yes}{bullet} no: {if_no}"


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(Model):
    root: Fork
    """No route may ask about the same input twice."""
    group: Output
    """Its choices are in order of rank."""
    risk: Output | None = None
    """Given where every leaf has a rate."""

    def routes(self, values: Mapping[str, Value]) -> tuple[Route, ...]:
        """The ways through the tree that are still possible: one, once enough is known."""
        return tuple(_routes(self.root, self._prepare(values, [])))

    def _reads(self) -> Iterable[Input]:
        return (question.input for route in _routes(self.root, {}) for question, _ in route.turns)

    def _gives(self) -> Iterable[Output]:
        return (self.risk, self.group) if self.risk else (self.group,)

    def _compute(self, values: Mapping[str, Value], notes: list[str]) -> tuple[dict[str, Estimate], Swings]:
        routes = list(_routes(self.root, values))
        outputs: dict[str, Estimate] = {}
        if self.risk:
            risks = [self._height(route.leaf) for route in routes]
            outputs[self.risk.name] = between(min(risks), max(risks))
        outputs[self.group.name] = self.group.one_of(route.leaf.group for route in routes)
        # One input alone moves a patient between two routes if it is the only one on which they disagree.
        swings: Swings = {}
        for first, second in combinations(routes, 2):
            answers = {question.input.name: answer for question, answer in first.turns}
            match [q.input.name for q, answer in second.turns if answers.get(q.input.name, answer) != answer]:
                case [name] if first.leaf != second.leaf:
                    # Two groups can share a rate, and the input still decides between them.
                    move = abs(self._height(first.leaf) - self._height(second.leaf)) or sys.float_info.min
                    swings[name] = max(swings.get(name, 0), move)
        return outputs, swings

    def _height(self, leaf: Leaf) -> float:
        return list(self.group.choices).index(leaf.group) if leaf.risk is None else leaf.risk

    def method(self) -> str:
        return f"- {_outline(self.root, 1)}"
