"""What ECGs, rhythm strips and imaging show, in codes or in words."""

import dataclasses
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mappers.facts import Amount, Diagnosis, Meaning, Reading, Report
from mappers.memory import once
from mappers.observations import STUDIES
from pathways.concepts import AF, IMAGING, SINUS, group
from pathways.record.diagnoses import as_diagnosis
from pathways.record.picking import of_kind
from pathways.record.visit import ON_ARRIVAL
from pathways.reports import Kind, ReportText

if TYPE_CHECKING:
    from pathways.record.case import Case

ECG = group("ecg")
MONITOR = group("rhythm_monitor")
RAPID = re.compile(r"(?<!no )(?<!without )\b(rvr|rapid|fast|uncontrolled|[12]\s*:\s*1)\b", re.IGNORECASE)
RHYTHM = re.compile(r"rhythm|cardia\b|\b(block|pauses?|asystole|(ns)?vt)\b", re.IGNORECASE)
LONGEST_NAME = 40
# What a report prints → the measure that it is.
PRINTED = {"rate": "heart_rate", "qtc": "qtc", "qrs": "qrs_duration", "axis": "qrs_axis", "lvef": "lvef"}


@dataclasses.dataclass(frozen=True)
class Study:
    """A report, or a result in words. Its text is empty if it has none that we can read."""

    entry: Report | Reading
    kind: Kind
    text: str
    said: ReportText

    @property
    def name(self) -> str:
        if self.kind == "ecg" and self.entry.is_any(ECG) and not self.entry.is_any(MONITOR):
            return "ECG"
        if self.entry.is_a("chest_radiograph"):
            return "chest X-ray"
        return self.entry.label[:LONGEST_NAME] if self.entry.meaning.is_named else "imaging"

    @property
    def is_normal(self) -> bool:
        """Surely enough to fill a score: a first reading may yet be corrected."""
        return self.said.normal and self.entry.final


class Studies:
    def __init__(self, case: "Case") -> None:
        self._case = case
        self._conclusions: dict[frozenset[str], list[Diagnosis]] = {}

    @once
    def tracings(self) -> list[Diagnosis]:
        """This visit's charted rhythms and coded ECG findings, with the rhythm of each ECG in words, oldest first."""
        results = self._case.results
        rhythms = [self._rhythm(reading) for reading in results.visible_as("heart_rhythm") if reading.finding]
        ecgs = [*_coded(results.visible_as("ecg")), *self._concluded(ECG)]
        worded = filter(None, (_as_rhythm(study.entry, study.said) for study in self.in_words("ecg")))
        return sorted([*rhythms, *ecgs, *worded], key=lambda tracing: tracing.time)

    def _rhythm(self, reading: Reading) -> Diagnosis:
        """A nurse's words that are no label of ours are read as an ECG's are."""
        meaning = reading.finding or Meaning()
        if not meaning.codes and not all(known for _, known in meaning.parts):
            said = self._read(reading.quoted, "ecg")
            if (said.only_af or not said.unpassed) and (rhythm := _as_rhythm(reading, said)):
                return rhythm
            meaning = replace(meaning, concepts=meaning.concepts | said.concepts)
        return as_diagnosis(reading, meaning)

    def conclusions(self, kinds: frozenset[str]) -> list[Diagnosis]:
        """What this visit's imaging of those kinds concludes, in codes."""
        if kinds not in self._conclusions:
            self._conclusions[kinds] = [*self._concluded(kinds), *_coded(of_kind(self._case.results.visible, kinds))]
        return self._conclusions[kinds]

    def _concluded(self, kinds: frozenset[str]) -> list[Diagnosis]:
        reports = of_kind(self._reports, kinds)
        return [as_diagnosis(report, meaning) for report in reports for meaning in report.conclusions]

    @once
    def _reports(self) -> list[Report]:
        case = self._case
        return [r for r in case.reports if case.visit.holds(r, ON_ARRIVAL) and case.has_happened(r.issued)]

    def in_words(self, kind: Kind) -> list[Study]:
        """This visit's, oldest first."""
        return self._ecgs if kind == "ecg" else self._imaging

    @once
    def _ecgs(self) -> list[Study]:
        return self._studies("ecg", of_kind(self._reports, ECG), self._case.results.visible_as("ecg"))

    @once
    def _imaging(self) -> list[Study]:
        reports = [report for report in of_kind(self._reports, IMAGING) if not report.is_a("ecg")]
        readings = [r for r in of_kind(self._case.results.visible, IMAGING) if not r.is_a("ecg")]
        return self._studies("imaging", reports, readings)

    def _studies(self, kind: Kind, reports: list[Report], readings: list[Reading]) -> list[Study]:
        """A report may keep its words in the results that it lists, as a narrative and an impression."""
        listed = {source for report in reports for source in report.results}
        worded = {r.source: r.quoted for r in self._case.results.visible if _is_prose(r)} if listed else {}
        studies = [self._study(r, kind, r.quoted) for r in readings if _is_prose(r) and r.source not in listed]
        for report in reports:
            text = _words_of(report, worded)
            is_blank = kind == "imaging" and report.final and not report.conclusions
            if text or report.unread or is_blank:
                studies.append(self._study(report, kind, text))
        return sorted(studies, key=lambda study: study.entry.time)

    def _study(self, entry: Report | Reading, kind: Kind, text: str) -> Study:
        said = self._read(text, kind)
        if isinstance(entry, Report) and entry.unread:
            said = dataclasses.replace(said, normal=False, only_af=False, negated=frozenset())
        return Study(entry, kind, text, said)

    def _read(self, text: str, kind: Kind) -> ReportText:
        return self._case.options.reader.read(text, kind)

    @once
    def observation_sources(self) -> frozenset[str]:
        """The results that are read as part of a report."""
        listed = {source for report in of_kind(self._reports, IMAGING | ECG) for source in report.results}
        return frozenset(r.source for r in self._case.results.visible if r.source in listed and _is_prose(r))

    @once
    def earlier(self) -> list[Study]:
        """The reports in words from before this visit, and those with no date, oldest first."""
        case = self._case
        readings = [r for r in case.results.of_studies if _is_prose(r) and not case.visit.holds(r, ON_ARRIVAL)]
        reports = [r for r in of_kind(case.reports, STUDIES) if not case.visit.holds(r, ON_ARRIVAL)]
        reports = [report for report in reports if case.was_written(report.issued)]
        listed = {source for report in reports for source in report.results}
        worded = {reading.source: reading.quoted for reading in readings}
        studies = [self._earlier(r, r.quoted) for r in of_kind(readings, STUDIES) if r.source not in listed]
        for report in reports:
            coded = (found.label for found in report.conclusions if not all(known for _, known in found.parts))
            if (text := _words_of(report, worded, *coded)) or report.unread:
                studies.append(self._earlier(report, text))
        return sorted(studies, key=lambda study: study.entry.time)

    def _earlier(self, entry: Report | Reading, text: str) -> Study:
        """A monitor under a brand's name is known by what it found."""
        if entry.is_any(ECG | MONITOR):
            return self._study(entry, "ecg", text)
        study = self._study(entry, "imaging", text)
        if not study.said.unpassed or study.said.serious or entry.meaning.concepts != {"imaging"}:
            return study
        as_a_tracing = self._study(entry, "ecg", text)
        return as_a_tracing if RHYTHM.search(text) and as_a_tracing.said.serious else study

    @once
    def rapid_af(self) -> list[Report | Reading]:
        """The ECGs and strips that call AF rapid without a number, where we know their time to the minute."""
        strips = [(r, r.quoted) for r in self._case.results.visible_as("heart_rhythm")]
        texts = [*strips, *((study.entry, study.text) for study in self._ecgs)]
        rapid = [entry for entry, text in texts if RAPID.search(text) and entry.time == entry.until]
        in_af = {tracing.source for tracing in of_kind(self.tracings, AF)} if rapid else ()
        return [entry for entry in rapid if entry.source in in_af and entry.dated_by == "event"]

    @property
    def has_ecg(self) -> bool:
        """Whether one has a reading, in words or in codes."""
        return bool(self._ecgs or self._concluded(ECG) or _coded(self._case.results.visible_as("ecg")))

    @once
    def all_imaging(self) -> list[Study]:
        """The reports in words of any time."""
        return [*(study for study in self.earlier if study.kind == "imaging"), *self._imaging]

    @once
    def normal_ecg(self) -> Study | None:
        """The latest, if every ECG of the visit is plainly normal. A change that has passed is still a change."""
        ecgs = self._ecgs
        coded = (d for d in (*self._concluded(ECG), *_coded(self._case.results.visible_as("ecg"))))
        if any(not tracing.is_any(SINUS | {"normal_finding"}) for tracing in coded):
            return None
        return ecgs[-1] if ecgs and all(study.is_normal for study in ecgs) else None

    @once
    def rule_out_embolism(self) -> bool:
        scans = (study for study in self._imaging if study.entry.is_a("ct_pulmonary_angiogram") and study.entry.final)
        return any("pulmonary_embolism" in study.said.negated for study in scans)

    def printed_values(self) -> Iterator[Reading]:
        """The numbers in this visit's reports, as results. A printed rate can only block, like a pulse by name."""
        for study in (*self._ecgs, *self._imaging):
            entry = study.entry
            for name in study.said.intervals.keys() & PRINTED.keys():
                value = study.said.intervals[name]
                yield Reading(
                    source=entry.source,
                    meaning=Meaning(),
                    time=entry.time,
                    until=entry.until,
                    zone_doubt=entry.zone_doubt,
                    charted=entry.charted,
                    encounter=entry.encounter,
                    dated_by=entry.dated_by,
                    measure=PRINTED[name],
                    by_name=name == "rate",
                    amount=Amount(value, value),
                    quoted=f"{value:g}",
                )


def _words_of(report: Report, worded: dict[str, str], *conclusions: str) -> str:
    """`worded` holds the words of results, by source."""
    texts = dict.fromkeys([report.text, *conclusions, *(worded.get(source, "") for source in report.results)])
    return "\n\n".join(filter(None, texts))


def _is_prose(reading: Reading) -> bool:
    return reading.finding is not None and not reading.finding.codes and not reading.measure


def _coded(readings: list[Reading]) -> list[Diagnosis]:
    """With those whose whole text is a label of ours, such as "VT"."""
    findings = ((reading, reading.finding) for reading in readings if reading.finding)
    return [as_diagnosis(r, found) for r, found in findings if found.codes or all(known for _, known in found.parts)]


def _as_rhythm(entry: Report | Reading, said: ReportText) -> Diagnosis | None:
    """A text that names both, as in "sinus rhythm has replaced AF", shows sinus rhythm."""
    rhythm = said.concepts & SINUS or said.concepts & AF or (SINUS if said.normal else frozenset())
    if not rhythm:
        return None
    label = "sinus rhythm" if rhythm == SINUS else "atrial flutter" if "atrial_flutter" in rhythm else "AF"
    return as_diagnosis(entry, Meaning(label, rhythm, ((label, rhythm),)))
