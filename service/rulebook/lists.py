"""The lists of what is routine, and the phrases of reports, each with what a site has added."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import get_args

from pathways import reports
from pathways.options import PathwayOptions
from pathways.prescribing.names import TABLE as PRESCRIBING
from pathways.reports.intervals import DURATIONS, PASSING
from pathways.routine import ROUTINE_WORDS, TIMES, TOLERANCES, Kind, Tolerance
from service.rulebook.concepts import TABLE as CONCEPTS

ROUTINE_TITLES = {
    "drug": "Drugs, by any route",
    "drug_not_by_vein": "Drugs, except by vein",
    "mixture": "Mixtures, except by vein, whatever else their name holds",
    "drug_form": "Words that may stand beside a drug's name",
    "procedure": "Procedures and orders",
    "procedure_word": "Words that may stand beside a procedure's name",
    "value": "Results in words that say that all is well, or say nothing",
    "value_word": "Words that may stand beside such a result",
    "entry": "Entries that pass whatever their words, since they say nothing of how ill the patient is",
    "entry_word": "Words that may stand beside such an entry's name",
    "wanted": "What a well patient has: yes is the routine answer. To any other entry, no is",
    "wanted_word": "Words that may stand beside those",
    "absence": "Results that say that nothing was found, which pass except of what a well patient has",
    "sign": "Results that pass only of what a well patient has",
    "pain_entry": "Entries about pain",
    "pain_value": "Results that pass only in an entry about pain",
    "urinalysis": "The parts of a urinalysis",
    "urinalysis_word": "Words that may stand beside their names",
    "urine_value": "Results that pass only in a urinalysis",
    "care_entry": "Entries about everyday nursing",
    "care_value": "Results that pass only in such an entry",
    "symptom": "Symptoms that pass where a note denies them",
    "note": "Notes on a drug, and reasons for calling something off",
    "note_word": "Words that may stand beside those notes",
    "indication": "Reasons for a test or a dose, and details of a diagnosis. The complaints pass there too",
    "place": "Beds and dispositions that are no admission",
    "place_word": "Words that may stand beside those places",
    "carrier": "Fluids, after which a name in brackets is not taken for a brand",
    "line": "Lines whose insertion is routine",
    "line_word": "Words that may stand beside a line's name",
    "faint": "Words for a faint",
    "faint_warning": "Words that make a faint notable",
    "complaint": "Complaints in free words",
    "complaint_word": "Words that may stand beside a complaint",
}
PRESCRIBING_TITLES = {
    "compatible": "Drugs whose effect on a direct anticoagulant is known",
    "allergen": "Other allergies that have no bearing on one",
    "filler": "Words that may stand beside such a name",
}
# Any other role only shapes a sentence, and is printed under its own name.
ROLE_TITLES = {
    reports.Role.SERIOUS: "Serious: these lead a warning, unless they are denied, asked about or past",
    reports.Role.FINDING: "Findings that pass only if they are denied",
    reports.Role.GENERAL: "General findings, whose denial calls the report normal",
    reports.Role.MINOR: "Minor findings, which pass if they are denied or called mild",
    reports.Role.HARMLESS: "Harmless findings, which pass unless they are called new, large or the like",
    reports.Role.LIMITATION: "Flaws of a study, which then rules nothing out",
    reports.Role.UNENHANCED: "A scan with no contrast, which rules nothing out",
    reports.Role.SINUS: "Sinus rhythm",
    reports.Role.AF: "AF or flutter",
    reports.Role.AF_DETAIL: "What may go with AF",
    reports.Role.NORMAL: "Words that call something normal",
    reports.Role.STABLE: "Words that call it unchanged, which is not normal",
    reports.Role.NEGATION: "Denials before a finding",
    reports.Role.ABSENT: "Denials after a finding",
    reports.Role.HEDGE: "Words of doubt, which are no denial",
    reports.Role.WHOLE: "Names for the whole study",
    reports.Role.PART: "Names for a part of it",
    reports.Role.BOILERPLATE: "Stock phrases that report nothing",
}
REPORT_KINDS = {"ecg": "ECG", "imaging": "Imaging", "any": "Any report"}
VALUE_NAMES = {"rate": "rate", "axis": "axis", "qtc": "QTc", "lvef": "ejection fraction"}
ONLY = {"": "", "af": ", in a visit for AF", "anticoagulated": ", on an anticoagulant", "no_range": ", with no range"}


@dataclass(frozen=True)
class WordList:
    title: str
    parts: dict[str, list[str]]  # under a heading, which may be empty
    added: tuple[str, ...]


@dataclass(frozen=True)
class ToleranceRow:
    test: str
    span: str
    reason: str
    is_added: bool


def routine(options: PathwayOptions) -> list[WordList]:
    return [
        WordList(
            ROUTINE_TITLES.get(kind, kind),
            {"": [row["words"] for row in ROUTINE_WORDS if row["kind"] == kind]},
            options.routine_words.get(kind, ()),
        )
        for kind in get_args(Kind)
    ]


def prescribing(options: PathwayOptions) -> list[WordList]:
    return [
        WordList(
            PRESCRIBING_TITLES.get(kind, kind),
            {"": [row["words"] for row in PRESCRIBING if row["kind"] == kind]},
            tuple(sorted(options.compatible_drugs)) if kind == "compatible" else (),
        )
        for kind in dict.fromkeys([*PRESCRIBING_TITLES, *(row["kind"] for row in PRESCRIBING)])
    ]


def report_phrases(options: PathwayOptions) -> list[WordList]:
    found = []
    for role in dict.fromkeys([*ROLE_TITLES, *reports.Role]):
        name = role.name.lower()
        parts = _by_report_kind(phrase for phrase in reports.table() if phrase.role is role)
        if parts or name in options.report_phrases:
            title = ROLE_TITLES.get(role, f"Grammar: {name}")
            found.append(WordList(title, parts, options.report_phrases.get(name, ())))
    return found


def _by_report_kind(phrases: Iterable[reports.Phrase]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {}
    for phrase in phrases:
        parts.setdefault(REPORT_KINDS[phrase.kind], []).append(phrase.phrase.replace("|", "/"))
    return parts


def printed_values() -> list[str]:
    return [
        f"{VALUE_NAMES.get(name, name.upper())} {low} to {high}{' ms' * (name in DURATIONS)}"
        for name, (low, high) in PASSING.items()
    ]


def tolerances(options: PathwayOptions) -> list[ToleranceRow]:
    return [
        ToleranceRow(_test(tolerance), _span(tolerance), tolerance.reason, is_added)
        for table, is_added in ((TOLERANCES, False), (options.tolerances, True))
        for tolerance in table
    ]


def tolerance_in_words(tolerance: Tolerance) -> str:
    return f"{_test(tolerance)}: {_span(tolerance)}"


def _test(tolerance: Tolerance) -> str:
    names = (name.strip() for name in tolerance.test.split(";"))
    return (
        "; ".join(CONCEPTS[name]["description"] if name in CONCEPTS else name for name in names) + ONLY[tolerance.only]
    )


def _span(tolerance: Tolerance) -> str:
    least, most = tolerance.least, tolerance.most
    unit = "times its own limit" if tolerance.unit == TIMES else tolerance.unit
    if most == inf:
        return f"at least {least:g} {unit}".strip() if least else "any value"
    return (f"{least:g} to {most:g} {unit}" if least else f"up to {most:g} {unit}").strip()
