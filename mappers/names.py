"""What a result measures, where only its name says. That can block a discharge, but never reassure."""

from mappers.terminology import plain
from mappers.units import MEASURES

MEASURE_BY_NAME = {name: concept for concept, measure in MEASURES.items() for name in measure.names}
# These say how, where or from what a thing was measured, and not what it is.
FILLER_WORDS = frozenset(
    """
    level lvl result value total rate quant quantitative calculation calculated measured monitored auto automated
    serum plasma whole blood bld wb venous arterial capillary poc poct istat bedside lab random
    oral axillary tympanic rectal temporal artery core peripheral apical radial
    cuff noninvasive invasive manual sitting standing supine lying
    hs high sensitivity feu ddu bazett fridericia l min
    """.split()  # noqa: SIM905
)
ABOUT_A_TROPONIN = frozenset({"delta", "change", "interpretation", "comment"})
# A nurse's examination is charted under the same names as the rates.
EXAMINED = frozenset(
    {"2", "normal", "regular", "irregular", "present", "palpable", "strong", "even", "unlabored", "and"}
)


def is_namesake(measure: str, value: str) -> bool:
    """Whether a value in words shows that the name meant something else.

    >>> is_namesake("heart_rate", "2+ Normal"), is_namesake("heart_rate", "thready"), is_namesake("hemoglobin", "Trace")
    (True, False, True)
    """
    if measure == "hemoglobin":  # a dipstick
        return not value[:1].isdigit() or value[1:2] == "+"
    return measure in ("heart_rate", "respiratory_rate") and value != "2" and EXAMINED.issuperset(plain(value).split())


def measure_by_name(label: str, *, has_loinc: bool) -> str:
    """
    >>> [measure_by_name(name, has_loinc=False) for name in ("Potassium Lvl", "Potassium, urine")]
    ['potassium', '']
    """
    name = plain(label[:80])
    words = [word for word in name.split() if word not in FILLER_WORDS]
    if any(word.startswith("troponin") for word in words):
        return "troponin" if ABOUT_A_TROPONIN.isdisjoint(words) else ""
    measure = MEASURE_BY_NAME.get(name) or MEASURE_BY_NAME.get(" ".join(words), "")
    # A LOINC code that we do not list may be the same analyte in urine, or a vein's saturation, which is always low.
    if measure == "spo2":
        return "" if has_loinc or "venous" in name else measure
    return "" if has_loinc and measure and MEASURES[measure].laboratory else measure
