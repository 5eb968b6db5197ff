"""What a result measures, where only its name says. That can block a discharge, but never reassure."""

import re

from mappers.terminology import NOTHING, plain
from mappers.units import MEASURES

MEASURE_BY_NAME = {name: concept for concept, measure in MEASURES.items() for name in measure.names}
THERMOMETER_SITES = frozenset({"oral", "axillary", "tympanic", "rectal", "temporal", "artery", "core"})
# These say how, where or from what a thing was measured, and not what it is.
FILLER_WORDS = THERMOMETER_SITES.union(
    """
    level lvl result value total quant quantitative calculation calculated measured monitored auto automated
    serum plasma whole blood bld wb venous arterial capillary poc poct istat bedside lab random
    peripheral apical apex cardiac
    cuff noninvasive invasive manual sitting standing supine lying by auscultation palpation
    orthostatic orthostatics minute minutes after left right arm repeat recheck fingerstick
    while during with on at rest resting ambulating ambulation ambulatory walking exertion
    hs high sensitivity feu ddu bazett bezet fridericia l min
    """.split()  # noqa: SIM905
)
TROPONIN = re.compile(r"(hs)?(troponin\w*|trop[it]?|c?tn[it])")
UNDER_A_MICROSCOPE = re.compile(r"[hl]pf\b", re.IGNORECASE)
ABOUT_A_TROPONIN = frozenset({"delta", "change", "chg", "interpretation", "interp", "comment", "pcr"})
# A nurse's examination is charted under the same names as the rates.
EXAMINED = frozenset(
    {"2", "normal", "regular", "irregular", "present", "palpable", "strong", "even", "unlabored", "and", "wdl"}
)
NOT_A_VALUE = {
    "heart_rate": EXAMINED,
    "respiratory_rate": EXAMINED,
    "temperature": THERMOMETER_SITES,
    "oxygen_fraction": frozenset({"room", "air", "ra"}),
    "platelets": frozenset({"adequate", "normal"}),  # on a smear
    "qrs_duration": frozenset({"narrow", "normal"}),
    "pain_score": frozenset({"no", "none", "denies", "pain"}),
}
ON_A_DIPSTICK = frozenset({"hemoglobin", "bilirubin", "albumin"})
# The calcium of a bedside analyzer or a blood gas is ionized, whatever it is called.
AT_THE_BEDSIDE = frozenset({"poc", "poct", "istat", "bedside", "whole", "wb", "arterial", "venous"})


def is_namesake(measure: str, value: str) -> bool:
    """Whether a value in words shows that the name meant something else.

    >>> is_namesake("heart_rate", "2+ Normal"), is_namesake("heart_rate", "thready"), is_namesake("hemoglobin", "Trace")
    (True, False, True)
    """
    if measure in ON_A_DIPSTICK:
        return not value.lstrip("<> ")[:1].isdigit() or value[1:2] == "+"
    words = plain(value).split()
    return any(word.isalpha() for word in words) and NOT_A_VALUE.get(measure, NOTHING).issuperset(words)


def measure_by_name(label: str, *, has_loinc: bool) -> str:
    """
    >>> [measure_by_name(name, has_loinc=False) for name in ("Potassium Lvl", "Potassium, urine")]
    ['potassium', '']
    """
    name = plain(label[:80]).replace("i stat", "istat")
    words = [word for word in name.split() if word not in FILLER_WORDS]
    measure = MEASURE_BY_NAME.get(name) or MEASURE_BY_NAME.get(" ".join(words), "")
    # "BP standing 3 min"
    measure = measure or MEASURE_BY_NAME.get(" ".join(word for word in words if not word.isdigit()), "")
    if not measure and any(map(TROPONIN.fullmatch, words)):
        return "troponin" if ABOUT_A_TROPONIN.isdisjoint(words) else ""
    if name == "glucose":  # a urinalysis has one too
        return ""
    if measure == "calcium" and AT_THE_BEDSIDE.intersection(name.split()):
        return ""
    # A LOINC code that we do not list may be the same analyte in urine, or a vein's saturation, which is always low.
    if measure == "spo2":
        return "" if has_loinc or "venous" in name else measure
    return "" if has_loinc and measure and MEASURES[measure].laboratory else measure
