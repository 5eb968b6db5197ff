"""Comparing readings with a gate's limits, and saying what was found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf

from mappers.facts import Amount, Meaning, Reading
from pathways.assessment import Finding
from pathways.pathway import Workup
from pathways.phrases import stated
from riskmodels.inputs import as_span

# A value that a clinician types in for a score can block a discharge, like a charted one. It never clears a gate.
ANSWERED_AS = {
    "heart_rate": "heart_rate_2h",
    "systolic_bp": "systolic_bp",
    "spo2": "spo2_percent",
    "respiratory_rate": "respiratory_rate",
    "temperature": "temperature_c",
    "hemoglobin": "hemoglobin_g_dl",
    "creatinine": "creatinine_mg_dl",
    "bnp": "bnp_pg_ml",
    "qtc": "qtc_ms",
}


@dataclass(frozen=True)
class Normal:
    """The values that pass."""

    under: float = -inf
    over: float = inf
    reaching: float = inf

    def breach(self, amount: Amount | None) -> str | None:
        """A range that straddles a limit does not pass it."""
        if amount is None:
            return None
        if amount.low < self.under:
            return f"under {self.under:g}"
        if amount.high > self.over:
            return f"over {self.over:g}"
        return f"{self.reaching:g} or more" if amount.may_reach(self.reaching) else None

    def distance(self, amount: Amount | None) -> float:
        return max(self.under - amount.low, amount.high - min(self.over, self.reaching)) if amount else -inf

    def worst(self, readings: Sequence[Reading]) -> Reading | None:
        """Of those that do not pass, the farthest from normal."""
        failed = (reading for reading in readings if self.breach(reading.amount))
        return max(failed, key=lambda reading: self.distance(reading.amount), default=None)

    def findings(self, readings: Sequence[Reading], *, serious: bool = False, when: str = "") -> Iterator[Finding]:
        if worst := self.worst(readings):
            yield Finding(f"{stated(worst)}{when} ({self.breach(worst.amount)})", serious, worst.source)


def answered(workup: Workup, measure: str) -> list[Reading]:
    """A typed-in value as a reading, unless the same thing has been measured since."""
    answer = workup.told.given(ANSWERED_AS.get(measure, ""))
    if answer is None or any(reading.time > answer.time for reading in workup.case.readings(measure)):
        return []
    span = as_span(answer.value)
    amount = Amount(span.low, span.high, span.high_open)
    return [
        Reading(
            source=answer.source, meaning=Meaning(), time=answer.time, until=answer.time, measure=measure, amount=amount
        )
    ]
