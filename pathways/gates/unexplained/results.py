"""Results and nurses' entries that are not routine, whatever the test."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import Reading
from mappers.units import MEASURES, spelling
from mappers.visit_margins import IMMEDIATE
from pathways import concepts
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.limits import breaks_a_limit, topic
from pathways.gates.notable import edition_of, from_history, name_of, notable
from pathways.phrases import excerpt, figure, stated
from pathways.record.case import Case
from pathways.record.medicines import is_anticoagulated
from pathways.record.picking import latest, of_kind
from pathways.record.pregnancy import hints_of_pregnancy, is_settled_test
from pathways.record.visit import LEAD_IN
from pathways.routine import Tolerance

# Each has a gate of its own, or says nothing of how ill the patient is.
JUDGED_ELSEWHERE = concepts.IMAGING | group(
    "ecg", "heart_rhythm", "chief_complaint", "blood_pressure_panel", "oxygen_delivery_method", "oxygen_therapy",
    "gestational_age", "pregnancy_measure", "smoking_status", "body_measure", "fall_score", "acuity",
)  # fmt: skip
# These are judged by our limits alone, since an EHR flags a pressure of 142.
BY_LIMITS_ALONE = (
    concepts.VITAL_SIGNS
    | concepts.OXYGEN_MEASURES
    | group("diastolic_bp", "mean_pressure", "coma_score", "pain_score", "ciwa", "nihss", "weight", "height", "bmi")
    | group("qtc", "qrs_duration", "qrs_axis", "pr_interval")
)
WITH_A_GATE = concepts.TROPONINS | group("d_dimer")
WELL = group("negative", "normal_finding", "room_air")
BODY_SIZE = group("body_measure", "weight", "height", "bmi")
CONCENTRATION = re.compile(r"/[dmu]?l$")
NO_RANGE = "no range"
MOST_LISTED = 12
LONGEST_VALUE = 100
LONGEST_COMMENT = 300


def abnormal_results(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    unjudged: list[Reading] = []
    for reading, why in _not_routine(workup):
        if why == NO_RANGE:
            unjudged.append(reading)
        else:
            finding = notable(case, reading, _described(reading, why), about=topic(reading))
            # A nurse's free words nearly always hold one that we do not know, which does not make them abnormal.
            yield replace(finding, quiet=why == "not routine" and not (reading.laboratory or reading.meaning.concepts))
    if unjudged:
        yield _without_ranges(case, unjudged)


def _not_routine(workup: Workup) -> Iterator[tuple[Reading, str]]:
    case = workup.case
    in_studies = case.studies.observation_sources
    for reading in case.results.visible:
        is_judged = reading.amount and (reading.measure in BY_LIMITS_ALONE or reading.measure in WITH_A_GATE)
        if not is_judged and reading.source not in in_studies and (why := why_not_routine(workup, reading)):
            yield reading, why
    for reading in case.results.undated:
        if reading.amount and reading.measure in BY_LIMITS_ALONE:
            why = "outside our limits" if breaks_a_limit(workup, reading) else None
        else:
            why = why_not_routine(workup, reading)
        if why:
            yield reading, why if why == NO_RANGE else f"{why}, with no date"


def _without_ranges(case: Case, readings: list[Reading]) -> Finding:
    """One finding for them all, since an EHR that sends no range sends none for any."""
    newest_first = sorted(readings, key=case.in_view_since, reverse=True)
    values = list(dict.fromkeys(f"{name_of(r, 'a result')} {r.quoted[:40]}" for r in newest_first))
    more = f", and {len(values) - MOST_LISTED} more" if len(values) > MOST_LISTED else ""
    finding = notable(case, newest_first[0], f"{', '.join(values[:MOST_LISTED])}{more} (no range to judge by)")
    return replace(finding, edition=edition_of(*readings))


def why_not_routine(workup: Workup, reading: Reading) -> str | None:
    norm = reading.norm
    if norm.side == "normal" and norm.number is not None and not reading.critical:
        return None
    if reading.is_a("acuity") and IMMEDIATE.search(reading.quoted):
        return "the highest"
    if reading.is_any(JUDGED_ELSEWHERE) and not (reading.unreadable and reading.measure == "systolic_bp"):
        return None
    if is_settled_test(workup.case, reading):
        return None
    if reading.critical:
        return "flagged critical"
    verdicts = [tolerance.holds(reading) for tolerance in _tolerances(workup, reading)]
    if any(verdicts):
        return None
    if norm.limit is not None:
        return f"{'over' if norm.side == 'high' else 'under'} {figure(norm.limit)}"
    if norm.side not in ("normal", "unknown"):
        return "flagged" if norm.side == "flagged" else f"flagged {norm.side}"
    if norm.number is None:
        return _why_not_routine_words(workup, reading)
    return _why_not_routine_number(workup, reading, verdicts)


def _why_not_routine_number(workup: Workup, reading: Reading, verdicts: list[bool | None]) -> str | None:
    """It has no range or flag of its own, and no tolerance holds."""
    routine, number = workup.case.options.routine, reading.norm.number
    if not reading.measure and (routine.is_entry(reading.label) or routine.is_clean_urine(reading)):
        return None
    if False in verdicts:
        return "outside its usual range"
    if (reading.is_score or reading.is_a("suicide_screen")) and number != 0:
        return "a score that we cannot judge"
    if reading.measure and reading.amount is None and (verdicts or reading.measure in BY_LIMITS_ALONE):
        return "unreadable"
    if reading.amount and breaks_a_limit(workup, reading):
        return "outside our limits"
    is_a_grade = not (reading.unit or reading.laboratory)
    if not reading.measure and (number == 0 or is_a_grade) and routine.is_wanted(reading.label):
        return "absent" if number == 0 else None
    is_a_level = reading.laboratory or CONCENTRATION.search(spelling(reading.unit))
    return NO_RANGE if (is_a_level or _is_unplaced(workup.case, reading)) and not reading.is_score else None


def _is_unplaced(case: Case, reading: Reading) -> bool:
    """A bedside number under a name that we do not know may be a pause of 6 s. A study's are judged together."""
    is_unknown = not (reading.measure or reading.meaning.concepts)
    return is_unknown and reading.norm.number != 0 and reading.source not in case.results.study_sources


def _tolerances(workup: Workup, reading: Reading) -> Iterator[Tolerance]:
    case = workup.case
    for tolerance in case.options.routine.tolerances_for(reading):
        if (
            not tolerance.only
            or (tolerance.only == "no_range" and reading.norm.limit is None)
            or (tolerance.only == "af" and workup.round.explains(concepts.AF))
            or (tolerance.only == "anticoagulated" and is_anticoagulated(case))
        ):
            yield tolerance


def _why_not_routine_words(workup: Workup, reading: Reading) -> str | None:
    if reading.is_a("egfr") and len(reading.quoted) > LONGEST_VALUE:  # a paragraph on the equation
        return None
    parts = reading.finding.parts if reading.finding else ()
    routine = workup.case.options.routine
    well = WELL | {"alert"} if reading.is_a("alertness") else WELL
    if reading.is_a("alertness") or routine.is_wanted(reading.label):
        well -= {"negative", "room_air"}  # "none" means both
    if parts and all(known & well for _, known in parts):
        return None
    if reading.norm.side == "normal" and not any("positive" in known for _, known in parts):
        return None
    return None if routine.is_value(reading.label, reading.quoted) else "not routine"


def _described(reading: Reading, why: str) -> str:
    """In the laboratory's own unit where its own limit is quoted."""
    if reading.amount and reading.norm.limit is None and reading.measure != "liver_enzyme":
        return f"{stated(reading)} ({why})"
    name = name_of(reading, MEASURES[reading.measure].label if reading.measure else "a result")
    if not reading.meaning.is_named and reading.measure:
        name = MEASURES[reading.measure].label
    if reading.norm.number is not None:
        return f"{name} {reading.quoted[:40]} ({why})"
    return (
        f"{name}: “{excerpt([reading.quoted])}”" if why == "not routine" else f"{name} “{reading.quoted[:40]}” ({why})"
    )


def abnormal_comments(workup: Workup) -> Iterator[Finding]:
    """A culture or a smear can be reported in words alone. A long text beside results only prints them again."""
    case = workup.case
    studies = set(of_kind(case.reports, concepts.IMAGING | group("ecg")))
    for report in case.reports:
        if report in studies or not case.visit.holds(report, LEAD_IN) or not case.has_happened(report.issued):
            continue
        coded = [meaning.label for meaning in report.conclusions if not meaning.concepts & WELL]
        texts = [report.text] if report.text and not (report.results and len(report.text) > LONGEST_COMMENT) else []
        name = name_of(report, "a report")
        if unknown := [text for text in (*coded, *texts) if not case.options.routine.is_value(name, text)]:
            yield notable(case, report, f"{name}: “{excerpt(unknown)}”")


def possible_pregnancy(workup: Workup) -> Iterator[Finding]:
    if hints := hints_of_pregnancy(workup.case):
        newest = max(hints, key=lambda hint: hint.charted)
        yield from_history(newest, f"may be pregnant, or lately was ({name_of(newest, 'a gestational age')})")


def underweight(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    sizes = of_kind(case.results.visible, BODY_SIZE)
    indexes = _latest_sizes(sizes, "bmi") + [
        (kilograms / (centimeters / 100) ** 2, weighed)
        for kilograms, weighed in _latest_sizes(sizes, "weight")[-1:]
        for centimeters, _ in _latest_sizes(sizes, "height")[-1:]
    ]
    least = case.limits.bmi_under
    for index, reading in indexes:
        if round(index, 1) < least:
            yield notable(case, reading, f"BMI {index:.1f} (under {least:g})", about="bmi")


def _latest_sizes(sizes: list[Reading], measure: str) -> list[tuple[float, Reading]]:
    """Of one that has only a name, the unit tells what it measures."""
    amounts = {
        reading: amount.low
        for reading in sizes
        if reading.norm.number is not None and (amount := MEASURES[measure].amount(reading.norm.number, reading.unit))
    }
    return [(amounts[reading], reading) for reading in latest(list(amounts))]
