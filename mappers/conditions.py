"""Conditions → diagnoses."""

from mappers import resources as fhir
from mappers.context import VOID, Context, codes_in, start_of
from mappers.facts import DAY, Diagnosis
from mappers.times import NO_TIME

SUSPECTED = frozenset({"provisional", "differential", "unconfirmed"})
OVER = frozenset({"inactive", "remission", "resolved"})


def read_condition(context: Context, condition: fhir.Condition) -> Diagnosis | None:
    verification = codes_in(condition.verification_status)
    if not context.counts(condition) or verification & VOID:
        return None
    onset = condition.onset_date_time or start_of(condition.onset_period)
    recorded = condition.recorded_date or condition.asserted_date
    stamp = context.stamp(condition, onset, recorded)
    if not recorded and condition.meta:
        stamp["charted"] = max(stamp["charted"], context.when(condition, condition.meta.last_updated)[1])
    dates = [context.when(condition, text) for text in (onset, recorded)]
    return Diagnosis(
        **stamp,
        meaning=context.meaning(condition.code or fhir.Concept()),
        active=not codes_in(condition.clinical_status) & OVER,
        suspected=bool(verification & SUSPECTED),
        own_dates=tuple(when for when in dates if when is not NO_TIME and when[1] - when[0] <= DAY),
        has_onset=dates[0] is not NO_TIME,
        ended=context.end(condition, condition.abatement_date_time or start_of(condition.abatement_period)),
    )
