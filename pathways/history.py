"""Inputs that several pathways' models share, and where a chart holds each."""

from mappers.facts import UNDATED, YEAR, Fact
from pathways.assessment import Evidence
from pathways.concepts import HEART_FAILURE, group
from pathways.record.case import Case
from pathways.record.picking import latest, of_kind
from pathways.sources import CONDITIONS, Source, any_of, diagnosed, observed, shown_by, source, taking
from riskmodels.inputs import between

ADULT = 18
OLDEST = 125
NYHA_CLASSES = {f"nyha_class_{number}": number for number in (1, 2, 3, 4)}
NYHA_NUMERALS = {"1": 1, "2": 2, "3": 3, "4": 4, "i": 1, "ii": 2, "iii": 3, "iv": 4}


@source()
def age(case: Case) -> Evidence | None:
    years = case.age
    if years is None or not ADULT <= years[0] <= OLDEST:
        return None
    return Evidence(between(*years), "charted", f"Patient/{case.chart.patient_id}")


@source()
def sex(case: Case) -> Evidence | None:
    return Evidence(case.chart.sex, "charted", f"Patient/{case.chart.patient_id}") if case.chart.sex else None


@source(CONDITIONS, observed("nyha_class", look_back=YEAR))
def nyha_class(case: Case) -> Evidence | None:
    classes: dict[Fact, set[int]] = {}
    for diagnosis in of_kind(case.diagnoses.listed, frozenset(NYHA_CLASSES)):
        if case.within(diagnosis, YEAR) and case.diagnoses.is_active(diagnosis):
            classes[diagnosis] = {NYHA_CLASSES[name] for name in diagnosis.meaning.concepts & NYHA_CLASSES.keys()}
    for reading in case.results.history("nyha_class", YEAR):
        named = reading.finding.concepts & NYHA_CLASSES.keys() if reading.finding else set()
        classes[reading] = {NYHA_CLASSES[name] for name in named} or {NYHA_NUMERALS.get(reading.quoted.lower(), 0)}
    newest = latest(list(classes))
    found = {number for fact in newest for number in classes[fact]}
    return shown_by(newest, between(min(found), max(found))) if found and 0 not in found else None


def in_hospice(case: Case) -> bool:
    hospice = group("hospice")
    return (
        any(map(case.diagnoses.is_active, of_kind(case.diagnoses.listed, hospice)))
        or any(order.status == "active" for order in of_kind(case.orders, hospice))
        or any(care.time == UNDATED or case.within(care, YEAR) for care in of_kind(case.procedures, hospice))
    )


def diagnosed_or_treated(diagnosis: str, *drugs: str) -> Source:
    return any_of(diagnosed(group(diagnosis)), or_else=[taking(group(*drugs))])


SHARED_SOURCES = {
    "age_years": age,
    "sex": sex,
    "heart_failure": diagnosed(HEART_FAILURE),
    "hypertension": diagnosed_or_treated("hypertension", "antihypertensive"),
    "hypercholesterolemia": diagnosed_or_treated("hyperlipidemia", "statin"),
    "diabetes": diagnosed_or_treated("diabetes", "insulin", "glucose_lowering"),
    "nyha_class": nyha_class,
}
