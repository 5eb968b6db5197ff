"""What a site can change about the pathways. The defaults are our own, and no clinician has signed them off."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import isfinite
from typing import Literal, get_args

from riskmodels import MODELS
from riskmodels.model import Model

PathwayId = Literal[
    "af-discharge", "af-anticoagulation", "chest-pain", "cardiac-arrest", "cardiac-surgery", "icd-counseling"
]
ChestPainRule = Literal["heart-pathway", "edacs-adp", "esc-0-1h"]


@dataclass(frozen=True)
class Thresholds:
    """A name says on which side of its value a finding lies: under, over, or from it upward."""

    af_low_risk_under: float = 0.10
    af_warning_from: float = 0.30
    infarction_risk_from: float = 0.10

    unstable_systolic_under: float = 90
    unstable_saturation_under: float = 90
    unstable_heart_rate_under: float = 40
    unstable_heart_rate_over: float = 150

    vitals_stale_after_hours: float = 4
    heart_rate_under: float = 50
    heart_rate_from: float = 100
    rate_settled_minutes: float = 30
    systolic_under: float = 100
    systolic_over: float = 200
    earlier_systolic_under: float = 90
    saturation_under: float = 93
    respiratory_rate_under: float = 10
    respiratory_rate_over: float = 22
    temperature_under: float = 35.5
    temperature_from: float = 38

    hemoglobin_under: float = 10
    hemoglobin_fall_from: float = 2
    creatinine_over: float = 2
    creatinine_ratio_from: float = 1.5
    potassium_under: float = 3
    potassium_over: float = 5.5
    sodium_under: float = 130
    sodium_over: float = 150
    inr_over: float = 5
    lactate_over: float = 2
    bnp_over: float = 500
    nt_probnp_over: float = 1800
    d_dimer_over: float = 500
    ejection_fraction_under: float = 40
    glucose_under: float = 55
    glucose_over: float = 400
    ph_under: float = 7.25
    coma_score_under: float = 14
    white_cells_over: float = 20
    tsh_under: float = 0.1
    digoxin_over: float = 2
    qtc_from: float = 500
    qt_drug_potassium_under: float = 4

    recent_event_days: float = 30
    recent_surgery_days: float = 60
    recent_pci_or_device_days: float = 30
    recent_visit_hours: float = 72
    recent_treatment_minutes: float = 60

    def __post_init__(self) -> None:
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        for name, value in values.items():
            if not isfinite(value) or value <= 0:
                raise ValueError(f"thresholds.{name} must be a number above 0")
            if name.startswith(("af_", "infarction_")) and value >= 1:
                raise ValueError(f"thresholds.{name} is a fraction, such as 0.1 for 10%")
            for upper in (name.replace("_under", "_over"), name.replace("_under", "_from")):
                if upper != name and value >= values.get(upper, value + 1):
                    raise ValueError(f"thresholds.{name} must be less than {upper}")
        if self.af_low_risk_under > self.af_warning_from:
            raise ValueError("thresholds.af_low_risk_under must not exceed af_warning_from")


@dataclass(frozen=True)
class PathwayOptions:
    disabled_pathways: frozenset[PathwayId] = frozenset()
    chest_pain_rule: ChestPainRule = "heart-pathway"
    troponin_assay: str | None = None
    # The upper reference limit, for results that carry none.
    troponin_limit_ng_l: float | None = None
    # Ask for what accepting a discharge suggestion confirms before making the suggestion.
    require_confirmations: bool = False
    thresholds: Thresholds = Thresholds()
    # The shipped models, or a site's recalibrated ones in their place.
    models: Mapping[str, Model] = field(default_factory=lambda: MODELS)

    def __post_init__(self) -> None:
        if unknown := set(self.disabled_pathways) - set(get_args(PathwayId)):
            raise ValueError(f"disabled_pathways: {min(unknown)!r} is not one of {', '.join(get_args(PathwayId))}")
        if self.chest_pain_rule not in get_args(ChestPainRule):
            raise ValueError(f"chest_pain_rule must be one of {', '.join(get_args(ChestPainRule))}")
        if self.troponin_assay is not None:
            MODELS["esc-0-1h"].inputs["troponin_assay"].check(self.troponin_assay)
        elif self.chest_pain_rule == "esc-0-1h":
            raise ValueError("chest_pain_rule esc-0-1h needs troponin_assay")
        if self.troponin_limit_ng_l is not None and not 1 <= self.troponin_limit_ng_l <= 1000:
            raise ValueError("troponin_limit_ng_l must be from 1 to 1000; 0.04 ng/mL is 40 ng/L")
