"""The parts of a card's detail that every pathway shares, in Markdown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from cards.text import escape, sentence
from mappers.records import Supply
from pathways import PATHWAYS
from pathways.assessment import Assessment, Outcome
from pathways.gates.completeness import KIND_NAMES
from pathways.phrases import some_of
from riskmodels.model import Model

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


def clamped(assessment: Assessment, model: Model) -> Iterator[str]:
    return (note for note in assessment.results[model.id].notes if "is scored as" in note)


def provenance(*models: Model, more: Iterable[str] = ()) -> str:
    notes: dict[str, list[str]] = {}
    for model in models:
        notes.setdefault(model.provenance_note, []).append(model.title)
    said = [f"{some_of(titles)}. {note}" for note, titles in notes.items()]
    return f"_{' '.join(escape(text) for text in (*said, *more))}_"


def as_of(outcome: Outcome) -> str:
    return f"As of {datetime.fromtimestamp(outcome.time, outcome.zone):%Y-%m-%d %H:%M %Z}."
