"""Serial troponins: which sample is the first, and which the one-, two- and three-hour one."""

from collections.abc import Callable
from math import inf

from msgspec.structs import replace

from mappers.facts import HOUR, MINUTE, Amount, Reading
from mappers.units import spelling
from pathways.assessment import Evidence
from pathways.engine.workup import Workup
from pathways.phrases import amount_of
from pathways.record.case import Case
from pathways.record.picking import first
from pathways.sources import Source, as_value, shown_by, spanning
from riskmodels.catalog.esc_0_1h import ASSAYS
from riskmodels.inputs import as_span

ONE_HOUR = (50 * MINUTE, 90 * MINUTE)
# Where the protocol follows the samples, the hour's window runs on to where the next begins.
FIRST_HOUR = (50 * MINUTE, 110 * MINUTE - 1)
SECOND_HOUR = (110 * MINUTE, 180 * MINUTE - 1)
ANY_TIME = (-inf, inf)
TWO_HOURS = (2 * HOUR, inf)
THREE_HOURS = (3 * HOUR, inf)
# A high-sensitivity troponin T with one of these limits, in ng/L, can only be Roche's.
ROCHE_LIMITS = (14, 19, 22)
Window = tuple[float, float] | None  # after the first sample; None for the first itself


def limit_of(case: Case, reading: Reading) -> float | None:
    """Never assumed: the result's own, or one that the site set."""
    return reading.upper_limit or case.options.troponin_limit_ng_l


def serial_troponins(case: Case, usable: Callable[[Reading], bool] = lambda _: True) -> list[Reading]:
    """Of one kind, T or I, and drawn in this visit: yesterday's says nothing of today's pain."""
    series = [
        [reading for reading in case.results.for_scoring(measure) if case.visit.holds(reading) and usable(reading)]
        for measure in ("troponin_t", "troponin_i")
    ]
    return max(series, key=lambda readings: readings[-1].time - readings[0].time if readings else -1)


def _samples(series: list[Reading], window: Window) -> list[Reading]:
    opening = first(series)
    if window is None or not opening:
        return opening
    if window == ANY_TIME:
        return series
    # Only times of drawing prove an interval: a result is issued an hour or more after its draw.
    if any(reading.dated_by != "event" for reading in opening):
        return []
    drawn = max(reading.until for reading in opening)
    return [
        reading for reading in series if reading.dated_by == "event" and window[0] <= reading.time - drawn <= window[1]
    ]


def ratio(window: Window) -> Source:
    def read(case: Case) -> Evidence | None:
        samples = _samples(serial_troponins(case), window)
        ratios = {}
        for reading in samples:
            if reading.amount is None or (limit := limit_of(case, reading)) is None:
                return None
            low, high = (round(end / limit, 9) for end in (reading.amount.low, reading.amount.high))
            ratios[reading] = Amount(low, high, reading.amount.high_open)
        if not ratios:
            return None
        worst = max(ratios, key=lambda reading: (ratios[reading].high, reading.time))
        evidence = shown_by([worst], as_value([ratios[r] for r in ratios if r.time == worst.time]), "derived")
        return evidence and replace(
            evidence, quoted=worst.quoted, note=f"{amount_of(worst)}, limit {limit_of(case, worst):g}"
        )

    return Source(read)


def is_sensitive(reading: Reading) -> bool:
    return reading.is_a("high_sensitivity") or spelling(reading.unit) in ("ng/l", "pg/ml")


def assay_of(case: Case) -> str | None:
    """The site's. Failing that, and only where the protocol follows the samples, the one that their limit shows."""
    if case.options.troponin_assay or case.options.chest_pain_rule != "auto":
        return case.options.troponin_assay
    samples = serial_troponins(case, lambda reading: reading.measure == "troponin_t" and is_sensitive(reading))
    return "roche_elecsys_tnt" if samples and all(r.upper_limit in ROCHE_LIMITS for r in samples) else None


def of_the_assay(case: Case) -> list[Reading]:
    """From that high-sensitivity assay only. A bedside "0.00 ng/mL" rules nothing out."""
    measure = "troponin_t" if (assay_of(case) or "").endswith("tnt") else "troponin_i"
    return serial_troponins(case, lambda reading: reading.measure == measure and is_sensitive(reading))


def level(window: Window) -> Source:
    def read(case: Case) -> Evidence | None:
        is_widened = window == ONE_HOUR and case.options.chest_pain_rule == "auto"
        return spanning(_samples(of_the_assay(case), FIRST_HOUR if is_widened else window))

    return Source(read)


def has_moved(case: Case) -> bool:
    """Whether a sample outside the rule's hour differs by as much as would keep the patient within it."""
    amounts = [reading.amount for reading in of_the_assay(case) if reading.amount]
    least = max((amount.low for amount in amounts), default=0) - min((amount.high for amount in amounts), default=0)
    return round(least, 6) >= ASSAYS[case.options.troponin_assay or ""].no_change


def distrust_typed_values(workup: Workup) -> None:
    """A typed troponin never lowers a measured one, and a later sample cannot exist before its time."""
    case = workup.case
    began = next((reading.time for reading in serial_troponins(case)), case.visit.start)
    for name, source in SOURCES.items():
        typed = workup.evidence(name)
        if typed is None or typed.origin != "answered":
            continue
        measured, window = source.read(case), WINDOWS[name]
        too_soon = window is not None and typed.time - began < window[0]
        if too_soon or (measured and as_span(measured.value).high > as_span(typed.value).high):
            workup.assume(name, measured)


WINDOWS: dict[str, Window] = {
    "troponin_ratio": None,
    "troponin_2h_ratio": TWO_HOURS,
    "troponin_3h_ratio": THREE_HOURS,
    "troponin_0h_ng_l": None,
    "troponin_1h_ng_l": ONE_HOUR,
    "troponin_2h_ng_l": SECOND_HOUR,
}
SOURCES = {name: (ratio if name.endswith("ratio") else level)(window) for name, window in WINDOWS.items()}
