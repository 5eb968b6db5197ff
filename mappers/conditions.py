"""Conditions → diagnoses."""

from collections.abc import Iterator

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import VOID, Context, start_of
from mappers.facts import LONGEST_DAY, Diagnosis
from mappers.meanings import codes_in, remarks_in
from mappers.times import NO_TIME

SUSPECTED = frozenset({"provisional", "differential", "unconfirmed"})
OVER = frozenset({"inactive", "remission", "resolved"})


def read_condition(context: Context, condition: fhir.Condition) -> Iterator[Diagnosis]:
    verification = codes_in(condition.verification_status)
    if not context.counts(condition) or verification & VOID:
        return
    onset = condition.onset_date_time or start_of(condition.onset_period)
    recorded = condition.recorded_date or condition.asserted_date
    if context.times[onset] is None and recorded:  # it began no later than it was recorded
        onset = ""
    stamp = context.stamp(condition, onset, recorded)
    if not recorded:
        stamp["charted"] = max(stamp["charted"], context.last_updated(condition))
    meaning = context.meaning(condition.code or fhir.Concept())
    dates = (context.when(condition, onset), context.when(condition, recorded))
    has_details = condition.evidence or condition.body_site or condition.severity or condition.onset_string
    diagnosis = Diagnosis(
        **stamp,
        meaning=meaning,
        remarks=_remarks(condition) if condition.note or condition.stage else (),
        indications=tuple(map(context.meaning, _details(condition))) if has_details else (),
        active=not codes_in(condition.clinical_status) & OVER,
        suspected=bool(verification & SUSPECTED) or context.is_modified(condition),
        own_dates=tuple([when for when in dates if when is not NO_TIME and when[1] - when[0] <= LONGEST_DAY]),
        has_onset=dates[0] is not NO_TIME,
        ended=context.end(condition, condition.abatement_date_time or start_of(condition.abatement_period)),
    )
    if meaning.concepts or not meaning.hints:
        yield diagnosis
    # "CAD s/p stent" is no label that we know, but it must not read as no coronary disease.
    if meaning.hints:
        hinted = replace(diagnosis, meaning=replace(meaning, concepts=meaning.hints), suspected=True)
        # Under a history or status code it is history, whenever it was written down.
        yield replace(hinted, own_dates=(), encounter="") if meaning.concepts and meaning.codes else hinted


def _remarks(condition: fhir.Condition) -> tuple[str, ...]:
    return remarks_in(condition.note, *(stage.summary for stage in fhir.each(condition.stage)))


def _details(condition: fhir.Condition) -> list[fhir.Concept]:
    """Its signs and symptoms, how bad it is, where it is, and how it began."""
    details = [code for evidence in condition.evidence for code in fhir.each(evidence.code)]
    details += fhir.each(condition.body_site)
    if condition.severity:
        details.append(condition.severity)
    if condition.onset_string:
        details.append(fhir.Concept(text=condition.onset_string))
    return details
