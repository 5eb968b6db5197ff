"""The second pass: each patient's acute visits, assessed as the hook would have at the time."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from math import ceil, floor, inf
from pathlib import Path

from cards.extension import describe
from mappers import resources as fhir
from mappers.chart import Chart
from mappers.facts import HOUR, UNDATED, Encounter
from mappers.meanings import meanings_in
from mappers.options import MapperOptions
from mappers.reader import read_chart
from mappers.records import Records
from mappers.terminology import Terminology
from pathways import assess
from pathways.assessment import Moment, Outcome
from pathways.options import PathwayOptions
from pathways.record.visit import ACUTE_FOR, ACUTE_KINDS, CLOCK_SLACK, acute_visits
from riskmodels import MODELS, parameters
from validation.cohort.long_charts import MANY_VISITS, LongChart
from validation.cohort.rows import Row, build_row, cells, follow_up_cells
from validation.cohort.spill import PatientResources, Spill
from validation.cohort.summary import Tally
from validation.follow_up import FollowUp, Stays

JUST_BEFORE = 1.0


@dataclass(frozen=True)
class Scoring:
    """How to score, in a form that can travel to a worker."""

    after: float = 2 * HOUR
    """Seconds into each visit; infinite for its end."""
    best_case: bool = False
    until: float | None = None
    """When follow-up ends. None: with the export's newest encounter."""
    mapper_options: MapperOptions = field(default_factory=MapperOptions)
    pathway_options: PathwayOptions = field(default_factory=PathwayOptions)
    parameter_files: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        # Models hold functions, which do not pickle, so each worker builds its own.
        object.__setattr__(self, "pathway_options", replace(self.pathway_options, models={}))


@lru_cache(maxsize=1)
def _prepare(pickled: bytes) -> tuple[Terminology, PathwayOptions]:
    """Once a worker. Every task brings a new copy of the options, so their bytes are the key."""
    scoring = pickle.loads(pickled)
    models = {**MODELS, **{model.id: model for model in map(parameters.load, scoring.parameter_files)}}
    return Terminology(scoring.mapper_options), replace(scoring.pathway_options, models=models)


def score_partition(scoring: Scoring, until: float, spill: Spill, partition: int) -> tuple[list[Row], Tally]:
    return score_patients(scoring, until, spill.read(partition))


def score_patients(scoring: Scoring, until: float, patients: list[PatientResources]) -> tuple[list[Row], Tally]:
    terminology, options = _prepare(pickle.dumps(scoring))
    rows: list[Row] = []
    tally = Tally()
    for patient in patients:
        # Most patients in an export have no acute visit, so their Encounters are read before anything else of theirs.
        records = patient.visits()
        if _is_one_person(records, patient.patient_id, tally) and _has_acute_visit(records, terminology, tally):
            records.merge(patient.the_rest())
            chart = read_chart(records, terminology, patient.patient_id)
            _count_gaps(chart, tally)
            rows += _score_visits(chart, scoring, options, Stays(chart, until=until), tally)
            del chart  # Before its records, which are then freed in the order of their making. That is faster.
    return rows, tally


def _score_visits(chart: Chart, scoring: Scoring, options: PathwayOptions, stays: Stays, tally: Tally) -> Iterator[Row]:
    visits = sorted({visit.id: visit for visit in acute_visits(chart)}.values(), key=lambda each: (each.time, each.id))
    long_chart = LongChart(chart) if len(visits) > MANY_VISITS else None
    newest = cache(lambda: max([chart.newest_time(), *(answer.time for answer in chart.answers)]))
    for visit in visits:
        seen = long_chart.for_visit(visit) if long_chart else chart
        # One that was still going on when the export was made ends with the chart's newest entry.
        after = newest() - visit.time if scoring.after == inf == visit.end else scoring.after
        if (time := scoring_time(seen, visit, after)) is None:
            tally["gaps"]["Acute visits left out, since their period does not say when they were open"] += 1
            continue
        outcome = assess(seen, Moment(time, visit.id, in_hindsight=True, best_case=scoring.best_case), options)
        follow_up = stays.follow(visit.id, time)
        tally.count_visit(outcome, follow_up)
        yield from _rows(chart, outcome, follow_up, best_case=scoring.best_case)


def _is_one_person(records: Records, patient_id: str, tally: Tally) -> bool:
    identities = {(each.birth_date, each.gender) for each in records.of(fhir.Patient) if each.id == patient_id}
    if not identities:
        tally["gaps"]["Patients left out, since the export refers to them but lacks their Patient resource"] += 1
    if len(identities) > 1:
        tally["gaps"]["Patient ids left out, since each is given to people of differing birth date or sex"] += 1
    return len(identities) == 1


def _has_acute_visit(records: Records, terminology: Terminology, tally: Tally) -> bool:
    found = False
    for encounter in records.of(fhir.Encounter):
        its_class = meanings_in(terminology).of_class[encounter.class_, encounter.type]
        kind = its_class.kind_of(encounter)
        found |= kind in ACUTE_KINDS
        if kind == "unknown":
            tally["visit codes"].update(its_class.codes)
    return found


def _count_gaps(chart: Chart, tally: Tally) -> None:
    if chart.died == UNDATED:
        tally["gaps"]["Patients with no card, since they are marked dead with no date of death"] += 1
    if chart.born is None:
        tally["gaps"]["Patients scored with no age, since their birthDate is missing or is not a FHIR date"] += 1
    if chart.damage:
        tally["gaps"]["Entries that could be read only in part, or not at all"] += len(chart.damage)


def scoring_time(chart: Chart, visit: Encounter, after: float) -> float | None:
    """`after` into the visit, or just before it ends or stops being acute. None if its period does not allow one."""
    if visit.time == UNDATED or visit.until - visit.time > HOUR or visit.end <= visit.time:
        return None
    # The hook looks a few minutes ahead, for clocks that differ. Were it to see the admission that ends a visit, no
    # admitted patient would ever seem to have been offered discharge.
    admissions = (other.inpatient_from for other in chart.encounters)
    end = min(visit.end, visit.time + ACUTE_FOR, *(time - CLOCK_SLACK for time in admissions if time > visit.time))
    return max(ceil(visit.time), floor(min(visit.time + after, end - JUST_BEFORE)))  # whole seconds, as rows state it


def _rows(chart: Chart, outcome: Outcome, follow_up: FollowUp, *, best_case: bool) -> Iterator[Row]:
    ages = chart.age(outcome.time)
    age = ages and (ages[0] if ages[0] == ages[1] else {"low": ages[0], "high": ages[1]})
    for assessment in outcome.assessments:
        row = build_row(
            describe(assessment),
            patient_id=outcome.patient_id,
            encounter_id=outcome.encounter_id,
            at=outcome.time,
            discharge=assessment.discharge,
            versions={model.id: model.version for model in assessment.models.values()},
            best_case=best_case,
        )
        # Not every model takes age and sex, but every validation is split by them.
        known = {} if "age_years" in assessment.inputs else cells("age_years", age)
        yield {**follow_up_cells(follow_up), "sex": chart.sex, **known, **row}
