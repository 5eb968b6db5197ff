"""What the chart held when a form was shown. An answer speaks of that and of nothing else.

Dating the answer is not enough, since an entry often arrives later than the time that it bears.
"""

import hashlib
from collections.abc import Collection, Iterator, Sequence

import msgspec

from cards.text import one_line
from mappers.facts import Answer, Fact, Reading
from mappers.units import MEASURES
from pathways import PATHWAYS
from pathways.concepts import OXYGEN_MEASURES, VITAL_SIGNS
from pathways.phrases import amount_of
from pathways.questions import REOPENED_BY
from service.pages.review.sessions import LONGEST_SECONDS, OPEN_AGAIN, Session
from service.pages.review.snapshots import Appraisal
from service.web.errors import Refusal
from service.web.runtime import runtime

REOPENING = frozenset().union(*REOPENED_BY.values())
LONGEST_NAME = 80
NOT_CHARTED = "not charted"
TICK = 0.01


class Seen(msgspec.Struct, frozen=True):
    time: float
    marks: frozenset[str]
    vital_signs: dict[str, str]
    result: str


class News(msgspec.Struct, frozen=True):
    """What has changed since a form was shown, in words."""

    entries: list[str]
    vital_signs: list[str]
    changes_result: bool

    @property
    def stops_saving(self) -> bool:
        """A monitor charts vital signs every minute, so they do only where they matter."""
        return bool(self.entries) or self.changes_result


def remember(session: Session, pathway_id: str, appraisal: Appraisal, time: float) -> tuple[str, Seen]:
    """The key goes into the form. It opens only in this session, so it is the token against forged requests too."""
    if appraisal.case.moment.time is None:  # With no clock, a chart may be dated in the future.
        time = max(time, *(at + TICK for at in (appraisal.outcome.time, *(a.time for a in appraisal.chart.answers))))
    marks = frozenset(mark for mark, _ in _contents(appraisal, pathway_id, PATHWAYS[pathway_id].inputs))
    seen = Seen(
        time,
        marks.union(map(_mark, appraisal.case.results.with_pending)),
        _vital_signs(appraisal),
        _result(appraisal, pathway_id),
    )
    return runtime().store.vault.put(_purpose(session, pathway_id), msgspec.to_builtins(seen), LONGEST_SECONDS), seen


def recall(session: Session, pathway_id: str, form_key: str) -> Seen:
    stored = runtime().store.vault.get(_purpose(session, pathway_id), form_key)
    if stored is None:
        raise Refusal(403, "bad-form", f"This form does not belong to this session, so nothing was saved. {OPEN_AGAIN}")
    return msgspec.convert(stored, Seen)


def unseen(seen: Seen, appraisal: Appraisal, pathway_id: str, answered: Collection[str]) -> News:
    found = (name for mark, name in _contents(appraisal, pathway_id, answered) if mark not in seen.marks)
    before, now = seen.vital_signs, _vital_signs(appraisal)
    return News(
        entries=list(dict.fromkeys(one_line(name, LONGEST_NAME) for name in found)),
        vital_signs=[
            f"{name}: was {before.get(name, NOT_CHARTED)}, now {now.get(name, NOT_CHARTED)}"
            for name in before | now
            if before.get(name) != now.get(name)
        ],
        changes_result=_result(appraisal, pathway_id) != seen.result,
    )


def new_sources(seen: Seen, appraisal: Appraisal) -> set[str]:
    """Of every entry that is new or changed, vital signs included."""
    return {fact.source for fact in _entries(appraisal) if _mark(fact) not in seen.marks}


def untimed(seen: Seen, appraisal: Appraisal) -> set[str]:
    """The entries in view that have no date, or today's with no time, and so would seem newer than the answer."""
    case = appraisal.case
    newer = {fact.source for fact in _entries(appraisal) if case.in_view_since(fact) > seen.time and "/" in fact.source}
    return newer - new_sources(seen, appraisal) if newer else newer


def _entries(appraisal: Appraisal) -> list[Fact]:
    case = appraisal.case
    return [
        *case.diagnoses.everywhere,
        *case.results.with_pending,
        *case.reports,
        *case.orders,
        *case.procedures,
        *case.drugs,
        *case.doses,
        *case.chart.called_off,
        *case.chart.asides,
    ]


def _purpose(session: Session, pathway_id: str) -> str:
    return f"form:{session.tab}:{pathway_id}"


def _vital_signs(appraisal: Appraisal) -> dict[str, str]:
    results = appraisal.case.results
    return {
        MEASURES[measure].label: one_line(amount_of(readings[-1]), LONGEST_NAME)
        for measure in sorted(VITAL_SIGNS | OXYGEN_MEASURES)
        if (readings := results.for_blocking(measure))
    }


def _result(appraisal: Appraisal, pathway_id: str) -> str:
    assessment = appraisal.assessment(pathway_id)
    return _mark((assessment and (assessment.band, assessment.blockers), bool(appraisal.unstable)))


def _contents(appraisal: Appraisal, pathway_id: str, inputs: Collection[str]) -> Iterator[tuple[str, str]]:
    chart, case, pathway = appraisal.chart, appraisal.case, PATHWAYS[pathway_id]
    yield _mark(case.visit.id), "Another visit has begun, or this one has ended"
    lists: dict[str, Sequence[Fact]] = {
        "Diagnosis": case.diagnoses.everywhere,
        # Vital signs are pointed out apart. Those being corrected follow below.
        "Result": [r for r in case.results.with_pending if r.laboratory or r.finding or r.is_any(REOPENING)],
        "Report": case.known(chart.reports),
        "Order": case.orders,
        "Procedure": case.procedures,
        "Drug": case.drugs,
        "Dose given": case.doses,
        "Called off": chart.called_off,
        "Entry": chart.asides,
        "Saved answer": chart.answers,
    }
    for kind, facts in lists.items():
        for fact in facts:
            yield _mark(fact), f"{kind}: {_name(fact)}"
    for diagnosis in case.diagnoses.of_visit:  # An old entry can be made a reason for this visit.
        yield _mark((case.visit.id, diagnosis)), f"Diagnosis: {_name(diagnosis)}"
    for name in inputs:
        if (source := pathway.source_of(name)) and (charted := source.read(case)):
            yield _mark((name, charted)), f"Charted value: {pathway.inputs[name].label} {charted.quoted}"


def _name(fact: Fact) -> str:
    if isinstance(fact, Answer):
        item = PATHWAYS[fact.pathway].inputs.get(fact.name) if fact.pathway in PATHWAYS else None
        return item.label if item else fact.name
    return f"{fact.label or fact.source} {fact.quoted if isinstance(fact, Reading) else ''}"


def _mark(content: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(content, order="deterministic"), digest_size=8).hexdigest()
