"""One patient's chart, whole: it holds no notion of now."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from math import inf
from typing import Literal

from mappers import facts
from mappers.observations import Observations
from mappers.records import Supply


@dataclass(frozen=True)
class Chart:
    patient_id: str
    sex: Literal["female", "male"] | None
    born: tuple[date, date] | None  # the first and last day that the birth date may mean
    died: float  # infinite for the living
    merged: bool  # into another record, which holds the rest of the chart
    zone: tzinfo
    supply: dict[str, Supply]
    encounters: list[facts.Encounter]
    planned_encounters: list[facts.Encounter]
    diagnoses: list[facts.Diagnosis]
    observations: Observations
    drugs: list[facts.Drug]
    drafted_drugs: list[facts.Drug]  # in the chart, but not yet signed
    signing_drugs: list[facts.Drug]  # among the orders being signed
    allergies: list[facts.Allergy] | None  # None: the list did not arrive whole
    doses: list[facts.Dose]
    procedures: list[facts.Procedure]
    orders: list[facts.Order]
    called_off: list[facts.CalledOff]
    reports: list[facts.Report]
    answers: list[facts.Answer]
    asides: list[facts.Aside]
    seen_at: dict[str, float]  # source → when a clinician is known to have had it in view
    damage: list[facts.Damage]
    # The times of day that name no zone, where the site has set none; and whether others do name one.
    zoneless_times: Sequence[float] = ()
    has_zoned_times: bool = True

    def age(self, now: float) -> tuple[int, int] | None:
        """The least and most completed years."""
        if self.born is None:
            return None
        today = datetime.fromtimestamp(now, self.zone).date()
        oldest, youngest = (today.year - d.year - ((today.month, today.day) < (d.month, d.day)) for d in self.born)
        return youngest, oldest

    def received(self, kind: str) -> bool:
        return self.supply[kind] is Supply.RECEIVED

    @property
    def drugs_received(self) -> bool:
        lists = {self.supply["MedicationStatement"], self.supply["MedicationRequest"]}
        return Supply.RECEIVED in lists and Supply.FAILED not in lists

    def newest_time(self) -> float:
        """The time of the newest clinical entry, answers aside."""
        entries = (*self.encounters, *self.diagnoses, *self.drugs, *self.doses, *self.procedures, *self.orders)
        times = [entry.time for entry in entries] + [max(report.time, report.issued) for report in self.reports]
        return max([*times, self.observations.newest_time(), self.died if self.died < inf else facts.UNDATED])
