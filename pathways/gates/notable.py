"""A finding that a pointed answer can clear."""

from collections.abc import Sequence
from hashlib import blake2b

from mappers.facts import DAY, UNDATED, YEAR, Fact, Reading, Report
from pathways.assessment import Finding
from pathways.questions import FINDINGS_EXPLAINED, UNPROMPTED
from pathways.record.case import Case
from riskmodels.inputs import Input

LONGEST_LABEL = 80


def notable(case: Case, fact: Fact, text: str, question: Input = FINDINGS_EXPLAINED, about: str = "") -> Finding:
    return Finding(
        text,
        source=fact.source,
        settled_by=(question.name,),
        about=about,
        since=case.in_view_since(fact),
        quiet=question.name in UNPROMPTED,
        edition=edition_of(fact),
    )


def from_history(fact: Fact, text: str, question: Input = FINDINGS_EXPLAINED) -> Finding:
    """An undated entry of a problem list is history, and was there before any answer."""
    return Finding(
        text,
        source=fact.source,
        settled_by=(question.name,),
        since=fact.charted,
        quiet=question.name in UNPROMPTED,
        edition=edition_of(fact),
    )


def edition_of(*facts: Fact) -> str:
    said: list[str] = []
    for fact in facts:
        said += [str(fact.time), fact.label, *fact.remarks, *(reason.label for reason in fact.indications)]
        if isinstance(fact, Reading):
            said.append(fact.quoted)
        elif isinstance(fact, Report):
            said += [fact.text, *(conclusion.label for conclusion in fact.conclusions)]
    return blake2b(repr(sorted(said)).encode(), digest_size=4).hexdigest()


def name_of(fact: Fact, otherwise: str) -> str:
    return fact.label[:LONGEST_LABEL] or otherwise


def history_of(name: str, entries: Sequence[Fact]) -> Finding:
    newest = max(entries, key=lambda entry: entry.charted)
    label = name_of(newest, name) if newest.meaning.is_named else name
    return from_history(newest, f"history: {label}" if name.lower() in label.lower() else f"{name} ({label})")


def ago(case: Case, fact: Fact) -> str:
    if fact.time == UNDATED:
        return "with no date"
    days = max(case.now - fact.until, 0) // DAY
    if days >= 2 * YEAR // DAY:
        return f"{days * DAY / YEAR:.0f} years ago"
    return f"{days:.0f} days ago" if days > 1 else "in the last 2 days"
