"""Diagnoses and complaints: of this visit, and of any time."""

from math import inf
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mappers.facts import DAY, Diagnosis, Fact, Meaning
from mappers.memory import once
from pathways.record.picking import Facts, of_kind
from pathways.record.visit import LEAD_IN, ON_ARRIVAL

if TYPE_CHECKING:
    from pathways.record.case import Case

# A diagnosis entered today with an onset older than this is history being taken down.
OLD_ONSET = 30 * DAY


class Diagnoses:
    def __init__(self, case: "Case") -> None:
        self._case = case
        self.listed = Facts(case.known(case.chart.diagnoses))  # the Conditions

    def is_active(self, diagnosis: Diagnosis) -> bool:
        # A status is that of the export. One that ended later was active then.
        return diagnosis.active if diagnosis.ended == inf else diagnosis.ended > self._case.now

    @once
    def of_visit(self) -> list[Diagnosis]:
        """This visit's diagnoses, reasons and complaints."""
        complaints = [
            as_diagnosis(reading, reading.finding or Meaning(parts=((reading.quoted, frozenset()),)))
            for reading in self._case.results.visible_as("chief_complaint")
        ]
        reasons = [*self._case.visit.reasons, *complaints]
        # "CP x 2 days" is no label that we know, but its words suggest one.
        hinted = [
            replace(reason, meaning=replace(reason.meaning, concepts=reason.meaning.hints), suspected=True)
            for reason in reasons
            if reason.meaning.hints
        ]
        return Facts([*reasons, *hinted, *filter(self._is_of_visit, self.listed)])

    def _is_of_visit(self, diagnosis: Diagnosis) -> bool:
        visit = self._case.visit
        if diagnosis.source in visit.reason_sources:
            return True
        if diagnosis.ended < visit.since(LEAD_IN):
            return False
        return diagnosis.encounter in visit.encounters or any(
            until >= visit.since(LEAD_IN) for _, until in diagnosis.own_dates
        )

    @once
    def new_in_visit(self) -> list[Diagnosis]:
        """The same, less an old stroke, say, that was merely written down today."""
        visit = self._case.visit
        old = visit.start - OLD_ONSET
        return [d for d in self.of_visit if not (d.has_onset and d.until < old) or d.source in visit.reason_sources]

    @once
    def elsewhere(self) -> list[Diagnosis]:
        """Other visits' reasons and reports. None is a confirmed diagnosis, so each counts as suspected."""
        case, visit = self._case, self._case.visit
        others = [e for e in case.known(case.chart.encounters) if e.reasons and e.id not in visit.encounters]
        # A clinic's reason is often an old illness being followed up.
        found = [r for e in others if e.kind != "other" or e.end >= visit.start - LEAD_IN for r in e.reasons]
        earlier = [
            r for r in case.reports if r.conclusions and not visit.holds(r, ON_ARRIVAL) and case.has_happened(r.issued)
        ]
        found += [as_diagnosis(report, meaning) for report in earlier for meaning in report.conclusions]
        return [replace(diagnosis, suspected=True, active=False) for diagnosis in found if diagnosis.meaning.concepts]

    @once
    def everywhere(self) -> Facts[Diagnosis]:
        """Of any time, with the reasons of this visit and of others."""
        reasons = (diagnosis for diagnosis in self.of_visit if not diagnosis.source.startswith("Condition"))
        return Facts([*self.listed, *reasons, *self.elsewhere])

    def ever(self, concepts: frozenset[str]) -> list[Diagnosis]:
        return of_kind(self.everywhere, concepts)

    def active(self, concepts: frozenset[str]) -> list[Diagnosis]:
        return [diagnosis for diagnosis in self.ever(concepts) if self.is_active(diagnosis)]

    def recent(self, concepts: frozenset[str], seconds: float) -> list[Diagnosis]:
        """Those of this visit, and those that may have happened in that much time."""
        return [d for d in self.ever(concepts) if self._case.within(d, seconds) or d in self.new_in_visit]


def as_diagnosis(fact: Fact, meaning: Meaning) -> Diagnosis:
    return Diagnosis(
        source=fact.source,
        meaning=meaning,
        time=fact.time,
        until=fact.until,
        zone_doubt=fact.zone_doubt,
        charted=fact.charted,
        encounter=fact.encounter,
        dated_by=fact.dated_by,
    )
