"""The parts of a card's detail that every pathway shares, in Markdown."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from math import isclose

from cards.text import ago, escape, sentence
from mappers.facts import DAY, UNDATED
from mappers.records import Supply
from pathways import PATHWAYS
from pathways.assessment import Assessment, Evidence, Outcome
from pathways.gates.completeness import KIND_NAMES
from pathways.phrases import some_of
from riskmodels.inputs import Input, Span, Value, as_span
from riskmodels.model import Model

NUMBER = re.compile(r"\d*\.?\d+", re.ASCII)
MOST_FINDINGS = 10
MOST_QUESTIONS = 6


@dataclass(frozen=True)
class Wording:
    summary: str
    paragraphs: tuple[str, ...]


def bullets(title: str, lines: Iterable[str]) -> str:
    listed = "\n".join(f"- {line}" for line in lines)
    return f"**{title}**\n\n{listed}" if listed else ""


def blockers(assessment: Assessment) -> str:
    """What stands against discharge, and which answer would clear it."""
    reasons = assessment.reasons if assessment.band in ("concern", "unstable") else ()
    lines = [escape(sentence(reason)) for reason in reasons]
    inputs = PATHWAYS[assessment.pathway].inputs
    findings = [finding for finding in assessment.findings if not finding.text.startswith(reasons)]
    lines += dict.fromkeys(escape(sentence(finding.text)) for finding in findings)
    if len(lines) > MOST_FINDINGS:
        lines[MOST_FINDINGS - 1 :] = [f"And {len(lines) - MOST_FINDINGS + 1} more"]
    listed = bullets("Against discharge", lines)
    clearing = list(dict.fromkeys(f"“{inputs[name].label}”" for f in findings for name in f.settled_by))
    if clearing and assessment.band in ("low", "indeterminate"):
        some = "some of " if not all(finding.settled_by for finding in findings) else ""
        them = "this" if len(lines) == 1 else f"{some}these"
        listed += f"\n\nAnswering {some_of(clearing, MOST_QUESTIONS)} can clear {them}."
    return listed


def labels(assessment: Assessment, names: Iterable[str]) -> list[str]:
    inputs = PATHWAYS[assessment.pathway].inputs
    return [inputs[name].label for name in names if name in inputs]


def missing(assessment: Assessment, outcome: Outcome, names: Iterable[str]) -> str:
    lines = []
    if unknown := labels(assessment, names):
        lines.append(f"**Unknown:** {some_of(unknown, MOST_QUESTIONS)}.")
    said = " ".join(finding.text for finding in assessment.findings)
    if unreadable := [escape(text) for text in assessment.unreadable if text not in said]:
        lines.append(f"**Left out as unreadable:** {some_of(unreadable, 3)}.")
    if unchecked := not_checked(outcome, said):
        lines.append(f"**Not checked:** {unchecked}.")
    return "\n\n".join(lines)


def not_checked(outcome: Outcome, already_said: str = "") -> str:
    unchecked = dict(outcome.unchecked)
    # Epic keeps every drug in one list and has no other.
    if "MedicationRequest" not in unchecked and unchecked.get("MedicationStatement") is Supply.NOT_SUPPLIED:
        del unchecked["MedicationStatement"]
    names = [name for kind, name in KIND_NAMES.items() if kind in unchecked and name not in already_said]
    return some_of(names) if names else ""


def value_text(item: Input, value: Value) -> str:
    """An input's value as a clinician would say it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | frozenset):
        return " or ".join(label for code, label in item.choices.items() if code == value or code in _codes(value))
    unit = item.unit if item.unit[:1] in "%/×" else f" {item.unit}"
    if not isinstance(value, Span):
        return f"{_figure(value)}{unit}"
    if value.high_open:
        return f"<{_figure(value.high)}{unit}"
    return f"{_figure(value.low)}–{_figure(value.high)}{unit}"


def _codes(value: str | frozenset[str]) -> frozenset[str]:
    return value if isinstance(value, frozenset) else frozenset()


def _figure(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 1000 else f"{number:.3g}"


def _stated(item: Input, evidence: Evidence) -> str:
    value, quoted = evidence.value, evidence.quoted
    if isinstance(value, bool):
        text = item.label if value else f"{item.label}: no"
        aside = evidence.note or (quoted if evidence.source.startswith("Medication") else "")
    elif item.kind == "category":
        text, aside = f"{item.label}: {value_text(item, value)}", evidence.note
    elif item.unit.startswith("×") and evidence.note:  # the level says more than its ratio
        text, aside = f"{item.label} {evidence.note}", ""
    elif quoted.startswith(">") and evidence.origin == "charted":
        text, aside = f"{item.label} {quoted[:20]}", ""
    else:
        text = f"{item.label} {value_text(item, value)}"
        aside = evidence.note or (quoted if item.kind == "number" and _was_converted(evidence) else "")
    return f"{text} ({aside})" if aside else text


def _was_converted(evidence: Evidence) -> bool:
    charted = NUMBER.search(evidence.quoted)
    span = as_span(evidence.value)
    return charted is not None and not any(
        isclose(float(charted[0]), end, rel_tol=1e-4) for end in (span.low, span.high)
    )


def _heading(evidence: Evidence, now: float) -> tuple[int, float, str]:
    if evidence.origin in ("answered", "assumed", "absent"):
        place = ("answered", "assumed", "absent").index(evidence.origin)
        return 2 + place, 0, ("Entered by a clinician", "Assumed", "Not recorded")[place]
    if evidence.time == UNDATED or evidence.source.startswith(("Condition", "Medication", "Procedure", "Encounter")):
        return 0, 0, "Charted"
    return 1, evidence.time, sentence(ago(now - evidence.time))


def inputs(assessment: Assessment, outcome: Outcome, models: Iterable[Model], omit: Container[str] = ()) -> str:
    """Grouped by how old each is, so that seventeen of them take a few lines."""
    items = {
        name: item
        for model in models
        for name, item in model.inputs.items()
        if name in assessment.inputs and name not in omit
    }
    groups: dict[str, list[str]] = {}
    for heading, name in sorted(
        ((_heading(assessment.inputs[n], outcome.time), n) for n in items), key=lambda pair: pair[0]
    ):
        evidence = assessment.inputs[name]
        text = items[name].label if evidence.origin == "absent" else _stated(items[name], evidence)
        if evidence.source.startswith(("Condition", "Procedure")) and UNDATED < evidence.time < outcome.time - 2 * DAY:
            # A diagnosis is often dated by the visit that coded it, and not by when it began.
            text += f" ({'noted ' * evidence.source.startswith('Condition')}{ago(outcome.time - evidence.time)})"
        groups.setdefault(heading[2], []).append(escape(text))
    return bullets("Inputs", (f"{heading}: {'; '.join(texts)}" for heading, texts in groups.items()))


def clamped(assessment: Assessment, model: Model) -> Iterator[str]:
    return (note for note in assessment.results[model.id].notes if "is scored as" in note)


def provenance(*models: Model, more: Iterable[str] = ()) -> str:
    notes: dict[str, list[str]] = {}
    for model in models:
        notes.setdefault(model.provenance_note, []).append(model.title)
    said = [f"{some_of(titles)}. {note}" for note, titles in notes.items()]
    return f"_{' '.join(escape(text) for text in (*said, *more))}_"


def as_of(outcome: Outcome) -> str:
    return f"As of {datetime.fromtimestamp(outcome.time, outcome.zone).isoformat(' ', 'minutes')}."
