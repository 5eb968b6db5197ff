"""The rules offered beside a pointed question, filled from the chart. They inform the answer, and never give it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mappers.facts import Fact
from pathways.assessment import Evidence
from pathways.concepts import group
from pathways.history import age
from pathways.questions import DISSECTION_NOT_SUSPECTED, EMBOLISM_NOT_SUSPECTED
from pathways.record import background
from pathways.record.case import Case
from pathways.record.d_dimers import d_dimers, feu_per_unit
from pathways.record.oxygen import oxygen_given
from pathways.record.picking import latest, of_kind
from pathways.record.pregnancy import signs_of_pregnancy
from pathways.sources import absent_from, highest, lowest, shown_by, spanning
from riskmodels import MODELS
from riskmodels.inputs import Input, InputError, Value, as_span, between
from riskmodels.model import Model, Result

if TYPE_CHECKING:
    from pathways.engine.workup import Workup


@dataclass(frozen=True)
class Aids:
    models: tuple[str, ...]
    asked: tuple[str, ...]  # the inputs that are the clinician's to answer or correct

    @cached_property
    def questions(self) -> tuple[Input, ...]:
        inputs = {name: item for id in self.models for name, item in MODELS[id].inputs.items()}
        return tuple(inputs[name] for name in self.asked)

    @cached_property
    def clues(self) -> tuple[Input, ...]:
        """Those to which a yes is a reason for suspicion."""
        return tuple(item for item in self.questions if item.name != "pe_low_clinical_probability")


@dataclass(frozen=True)
class Aid:
    model: Model
    inputs: dict[str, Evidence]
    result: Result


EMBOLISM_AIDS = Aids(
    ("perc", "wells-pe", "d-dimer-age-adjusted"),
    (
        "pe_low_clinical_probability", "unilateral_leg_swelling", "hemoptysis", "recent_surgery_or_trauma",
        "prior_pe_or_dvt", "estrogen_use", "dvt_signs", "pe_most_likely", "immobilized_or_recent_surgery",
        "active_cancer",
    ),
)  # fmt: skip
DISSECTION_AIDS = Aids(("add-rs",), ("aortic_risk_condition", "aortic_risk_pain", "aortic_risk_exam"))
BESIDE = {EMBOLISM_NOT_SUSPECTED.name: EMBOLISM_AIDS, DISSECTION_NOT_SUSPECTED.name: DISSECTION_AIDS}


def _d_dimer(case: Case) -> Evidence | None:
    readings = latest([reading for reading in d_dimers(case) if reading.amount and not reading.by_name])
    if (evidence := spanning(readings)) is None:
        return None
    span, factor = as_span(evidence.value), max(map(feu_per_unit, readings))
    return evidence if factor == 1 else replace(evidence, value=between(span.low * factor, span.high * factor))


def _or_absent(case: Case, entries: Sequence[Fact], *kinds: str) -> Evidence | None:
    return shown_by(entries) or absent_from(case, *kinds)


AORTIC_RISK = group("aortic_disease", "heritable_aortopathy", "aortic_stenosis")
# What only an examination or the patient can tell stays unknown until it is answered.
CHARTED: Mapping[str, Callable[[Case], Evidence | None]] = {
    "age_years": age.read,
    "heart_rate": highest("heart_rate").read,
    "spo2_percent": lowest("spo2").read,
    "systolic_bp": lambda case: spanning(case.results.latest_for_blocking("systolic_bp")),
    "supplemental_oxygen": lambda case: shown_by(oxygen_given(case)),
    "pregnant": lambda case: shown_by(signs_of_pregnancy(case)),
    "hemoptysis": lambda case: shown_by(of_kind(case.diagnoses.of_visit, group("hemoptysis"))),
    "prior_pe_or_dvt": lambda case: _or_absent(case, background.past_thrombosis(case), "Condition"),
    "estrogen_use": lambda case: shown_by(background.estrogen(case)),
    "active_cancer": lambda case: _or_absent(case, background.cancer_under_treatment(case), "Condition"),
    "recent_surgery_or_trauma": lambda case: shown_by(background.recent_surgery(case)),
    "immobilized_or_recent_surgery": lambda case: shown_by(background.recent_surgery(case)),
    "aortic_risk_condition": lambda case: shown_by(case.diagnoses.ever(AORTIC_RISK)),
    "d_dimer_ng_ml_feu": _d_dimer,
}


def aids_for(workup: "Workup", question: str) -> list[Aid]:
    aids: list[Aid] = []
    known: dict[str, Evidence] = {}
    for id in BESIDE[question].models if question in BESIDE else ():
        model = workup.case.options.models[id]
        for name in model.inputs.keys() - known.keys():
            evidence = CHARTED[name](workup.case) if name in CHARTED else None
            if name in BESIDE[question].asked:
                evidence = workup.answers_for_scoring.current(name, evidence)
            if evidence:
                known[name] = evidence
        values: dict[str, Value] = {}
        for name in model.inputs.keys() & known.keys():
            with suppress(InputError):
                values[name] = model.inputs[name].check(known[name].value)
        result = model.evaluate(values)
        aids.append(Aid(model, {name: known[name] for name in model.inputs if name in values}, result))
        if id == "wells-pe":
            points = as_span(result.outputs["points"])
            known["wells_points"] = Evidence(between(points.low, points.high), "derived", note="from the Wells score")
    return aids
