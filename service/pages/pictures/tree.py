"""A decision tree as an outline, with the ways that are still open marked. It runs downward to fit a phone."""

from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import wrap
from typing import ClassVar

from cards.text import percent, sentence
from riskmodels.conditions import Condition
from riskmodels.inputs import Value
from riskmodels.trees import Fork, Leaf, Route, TreeModel

Turns = tuple[tuple[Condition, bool], ...]
# In pixels.
INDENT, LINE, GAP, CHARACTER, WIDTH = 18, 17, 9, 7, 310


@dataclass(frozen=True)
class Node:
    x: int
    y: int
    parent_y: int | None
    lines: list[str]
    is_leaf: bool
    state: str  # "taken", "open" or "closed"


@dataclass(frozen=True)
class Tree:
    kind: ClassVar[str] = "tree"
    title: ClassVar[str] = "The path through the tree"
    indent: ClassVar[int] = INDENT
    line: ClassVar[int] = LINE
    nodes: list[Node]
    height: int
    caption: str


def tree(model: TreeModel, values: Mapping[str, Value]) -> Tree:
    routes = model.routes(values)
    nodes: list[Node] = []

    def draw(node: Fork | Leaf, turns: Turns, parent_y: int | None) -> None:
        x = GAP + INDENT * len(turns)
        y = nodes[-1].y + LINE * len(nodes[-1].lines) + GAP if nodes else LINE - GAP // 2
        text = _leaf_text(model, node) if isinstance(node, Leaf) else f"{node.question.text}?"
        text = f"{_answer(turns[-1][1]).title()} → {text}" if turns else sentence(text)
        through = sum(route.turns[: len(turns)] == turns for route in routes)
        state = "taken" if through == len(routes) else "open" if through else "closed"
        nodes.append(Node(x, y, parent_y, wrap(text, (WIDTH - x) // CHARACTER), isinstance(node, Leaf), state))
        if isinstance(node, Fork):
            draw(node.yes, (*turns, (node.question, True)), y)
            draw(node.no, (*turns, (node.question, False)), y)

    draw(model.root, (), None)
    return Tree(nodes, nodes[-1].y + LINE * len(nodes[-1].lines), _caption(model, routes))


def _answer(holds: bool) -> str:
    return "yes" if holds else "no"


def _leaf_text(model: TreeModel, leaf: Leaf) -> str:
    return model.group.choices[leaf.group] if leaf.risk is None else percent(leaf.risk, decimals=1)


def _caption(model: TreeModel, routes: tuple[Route, ...]) -> str:
    settled = [turn for turn in routes[0].turns if all(turn in route.turns for route in routes)]
    steps = [f"{sentence(question.text)}: {_answer(holds)}." for question, holds in settled]
    if len(routes) == 1:
        return " ".join([*steps, f"That leads to {_leaf_text(model, routes[0].leaf)}."])
    return " ".join([*steps, f"{len(routes)} paths are still open."])
