"""The gate on laboratory results and the radiograph."""

from collections.abc import Iterator
from operator import attrgetter

from pathways.assessment import Finding
from pathways.concepts import ACUTE_RADIOGRAPH, TROPONINS, group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.limits import topic
from pathways.phrases import stated
from pathways.record.d_dimers import d_dimers, level_of, limit_of
from pathways.record.flags import above_its_limit
from pathways.record.picking import latest
from pathways.record.results import standing
from pathways.sources import REPORTS, observed


def d_dimer(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for reading in d_dimers(case):
        if level_of(case, reading) == "high" and not case.studies.rule_out_embolism:
            text = above_its_limit(reading, limit_of(case, reading)) or stated(reading)
            yield Finding(text, True, reading.source, urgent=reading.critical, about=topic(reading))


def flagged_critical(workup: Workup) -> Iterator[Finding]:
    results = workup.case.results
    for series in results.by_test if any(map(attrgetter("critical"), results.visible)) else ():
        if series[0].measure not in (*TROPONINS, "d_dimer") and not results.is_rechecked(series[-1]):
            for reading in [reading for reading in standing(series) if reading.critical][:1]:
                text = f"{stated(reading)} (flagged critical)"
                yield Finding(text, True, reading.source, urgent=True, about=topic(reading))


def acute_radiograph(workup: Workup) -> Iterator[Finding]:
    newest = latest(workup.case.studies.conclusions(group("chest_radiograph")))
    answer = workup.answers_for_blocking.given("chest_radiograph")
    if acute := [conclusion for conclusion in newest if conclusion.is_any(ACUTE_RADIOGRAPH)]:
        yield Finding(f"acute finding on the chest radiograph ({acute[0].label})", True, acute[0].source)
    elif answer and answer.value == "acute" and not any(conclusion.time > answer.time for conclusion in newest):
        yield Finding("acute finding on the chest radiograph", True, answer.source)


ABNORMAL_RESULT = Gate(
    code="abnormal-result",
    title="Results",
    rules=(
        "Serious: a test's latest result is flagged critical.",
        "Serious: a D-dimer is above the limit for age, and no CT pulmonary angiogram has denied an embolism.",
        "Serious: the latest chest radiograph is coded, or entered, as acute.",
    ),
    checks=(d_dimer, flagged_critical, acute_radiograph),
    needs=(REPORTS, observed("chest_radiograph")),
)
