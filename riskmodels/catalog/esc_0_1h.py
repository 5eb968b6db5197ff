"""The ESC 0/1-hour algorithm for high-sensitivity troponin, from Table 5 of the 2020 guideline."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass

from riskmodels.conditions import over
from riskmodels.inputs import Input, Span, Value, as_span, category, number
from riskmodels.model import Estimate, Model, Output, Swings
from riskmodels.vocabulary import chest_pain
from riskmodels.vocabulary.chest_pain import HOURS_SINCE_ONSET, NEW_ISCHEMIC_ECG


@dataclass(frozen=True)
class Assay:
    """An assay's thresholds, in ng/L."""

    name: str
    very_low: float
    low: float
    no_change: float
    high: float
    change: float


ASSAYS: Mapping[str, Assay] = {
    "roche_elecsys_tnt": Assay("Roche Elecsys hs-cTnT", 5, 12, 3, 52, 5),
    "abbott_architect_tni": Assay("Abbott Architect hs-cTnI", 4, 5, 2, 64, 6),
    "siemens_centaur_tni": Assay("Siemens Centaur hs-cTnI", 3, 6, 3, 120, 12),
    "beckman_access_tni": Assay("Beckman Access hs-cTnI", 4, 5, 4, 50, 15),
    "singulex_clarity_tni": Assay("Singulex Clarity hs-cTnI", 1, 2, 1, 30, 6),
    "ortho_vitros_tni": Assay("Ortho Vitros hs-cTnI", 1, 2, 1, 40, 4),
    "lsi_pathfast_tni": Assay("LSI Pathfast hs-cTnI", 3, 4, 3, 90, 20),
    "quidel_triagetrue_tni": Assay("Quidel TriageTrue hs-cTnI", 4, 5, 3, 60, 8),
}

ASSAY = category(
    "troponin_assay",
    "troponin assay",
    "The assay of both samples. No other assay may borrow these thresholds.",
    **{code: assay.name for code, assay in ASSAYS.items()},
)
FIRST = number("troponin_0h_ng_l", "first troponin", "The first sample.", 0, 10_000_000, "ng/L")
SECOND = number("troponin_1h_ng_l", "1-hour troponin", "Left out, it was not drawn.", 0, 10_000_000, "ng/L")
LATE_PRESENTER = over(HOURS_SINCE_ONSET, 3)
VERDICT = Output(
    "result",
    "verdict on infarction",
    "category",
    {"rule_out": "rule out", "incomplete": "incomplete", "observe": "observe", "rule_in": "rule in"},
)


def _difference(first: float, second: float) -> float:
    # Thresholds are hit exactly, and in binary 8.2 − 3.2 falls short of 5.
    return round(first - second, 6)


def _surely_differ(first: Span, second: Span, by: float) -> bool:
    return max(_difference(first.low, second.high), _difference(second.low, first.high)) >= by


def _surely_within(first: Span, second: Span, limit: float) -> bool:
    gaps = ((_difference(a.high, b.low), a.high_open) for a, b in ((first, second), (second, first)))
    return all(gap <= limit if never_reached else gap < limit for gap, never_reached in gaps)


def _by_troponin(assay: Assay, first: Span, second: Span | None, late: bool) -> str:
    if first.low >= assay.high or (second and _surely_differ(first, second, assay.change)):
        return "rule_in"
    if late and first.top < assay.very_low:
        return "rule_out"
    if second is None:
        return "incomplete"
    return "rule_out" if first.top < assay.low and _surely_within(first, second, assay.no_change) else "observe"


class TroponinAlgorithm(Model):
    def _reads(self) -> Iterable[Input]:
        return (ASSAY, FIRST, SECOND, HOURS_SINCE_ONSET, NEW_ISCHEMIC_ECG)

    def _gives(self) -> Iterable[Output]:
        return (VERDICT,)

    def _compute(self, values: Mapping[str, Value], notes: list[str]) -> tuple[dict[str, Estimate], Swings]:
        verdict, wanted = self._decide(values)
        return {"result": verdict}, {item.name: len(wanted) - rank for rank, item in enumerate(wanted)}

    def _decide(self, values: Mapping[str, Value]) -> tuple[str, list[Input]]:
        """The verdict, and the inputs that could still change it."""
        missing = [item for item in self._reads() if item.name not in values]
        if FIRST in missing:
            return "incomplete", missing
        first = as_span(values[FIRST.name])
        second = None if SECOND in missing else as_span(values[SECOND.name])
        late, ischemic = LATE_PRESENTER.holds(values), values.get(NEW_ISCHEMIC_ECG.name)
        code = values.get(ASSAY.name)
        if not isinstance(code, str):
            if all(_by_troponin(assay, first, second, late=False) == "rule_in" for assay in ASSAYS.values()):
                return "rule_in", []
            return "incomplete", [ASSAY, *(item for item in missing if item is not ASSAY)]
        # An unknown onset counts as recent, so it can only stand in the way of a rule-out.
        verdict, if_late = (
            _by_troponin(ASSAYS[code], first, second, onset) for onset in (bool(late), late is not False)
        )
        if verdict == "rule_out":
            return ("incomplete", [NEW_ISCHEMIC_ECG]) if ischemic is None else ("observe" if ischemic else verdict, [])
        onset = [HOURS_SINCE_ONSET] if if_late != verdict and not ischemic else []
        if verdict == "incomplete":
            return verdict, [SECOND, *onset, *([NEW_ISCHEMIC_ECG] if ischemic is None else [])]
        return verdict, onset

    def method(self) -> str:
        rows = "\n".join(f"| {' | '.join(map(str, astuple(assay)))} |" for assay in ASSAYS.values())
        return (
            "With Δ the rise or fall over the hour, the first line that applies decides:\n\n"
            "1. The first sample is at least *high*, or Δ is at least *change*: `rule_in`.\n"
            "2. The first sample is under *very low*, over 3 hours after the pain began: `rule_out`.\n"
            "3. There is no 1-hour sample: `incomplete`.\n"
            "4. The first sample is under *low*, and Δ is under *no change*: `rule_out`.\n"
            "5. Otherwise: `observe`.\n\n"
            "An unknown onset counts as 3 hours or less. An ischemic ECG turns `rule_out` into `observe`, and an "
            "unread one into `incomplete`. A result such as `<6` meets a line only if all of its values do.\n\n"
            f"| Assay (ng/L) | Very low | Low | No change | High | Change |\n|---|---|---|---|---|---|\n{rows}"
        )


MODEL = TroponinAlgorithm(
    id="esc-0-1h",
    title="ESC 0/1-hour algorithm",
    topic=chest_pain.TOPIC,
    purpose="Rules an infarction in or out by high-sensitivity troponin at 0 and 1 hour.",
    implications=chest_pain.ISCHEMIC_FINDINGS,
    cautions=(chest_pain.IMMEDIATE_CARE,),
    citation="Collet et al., Eur Heart J 2021;42:1289, Table 5.",
    limits=(
        "It speaks of infarction only, not of unstable angina, aortic dissection or pulmonary embolism, and is not "
        "for ST elevation. Pooled over 11,014 patients its sensitivity was 98.1% to 98.7%, and 0.1% died within 30 "
        "days of a rule-out. The thresholds come from reproductions of the guideline, the Pathfast and TriageTrue "
        "rows from only one: confirm your assay's row against the guideline."
    ),
)
