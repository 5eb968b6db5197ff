"""Serial troponins: which sample is the first, and which the one-, two- and three-hour one."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from mappers.facts import HOUR, MINUTE, Amount, Reading
from mappers.units import spelling
from pathways.assessment import Evidence
from pathways.case import Case, first
from pathways.phrases import amount_of
from pathways.sources import Source, as_value, shown_by, spanning

ONE_HOUR = (50 * MINUTE, 90 * MINUTE)
TWO_HOURS = (2 * HOUR, inf)
THREE_HOURS = (3 * HOUR, inf)
Window = tuple[float, float] | None  # after the first sample; None for the first itself


def limit_of(case: Case, reading: Reading) -> float | None:
    """Never assumed: the result's own, or one that the site set."""
    return reading.upper_limit or case.options.troponin_limit_ng_l


def serial_troponins(case: Case, usable: Callable[[Reading], bool] = lambda _: True) -> list[Reading]:
    """Of one kind, T or I, and drawn in this visit: yesterday's says nothing of today's pain."""
    series = [
        [reading for reading in case.readings(measure) if case.visit.holds(reading) and usable(reading)]
        for measure in ("troponin_t", "troponin_i")
    ]
    return max(series, key=lambda readings: readings[-1].time - readings[0].time if readings else -1)


def _samples(series: list[Reading], window: Window) -> list[Reading]:
    opening = first(series)
    if window is None or not opening:
        return opening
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


def level(window: Window) -> Source:
    """From the site's own high-sensitivity assay only. A bedside "0.00 ng/mL" rules nothing out."""

    def read(case: Case) -> Evidence | None:
        measure = "troponin_t" if (case.options.troponin_assay or "").endswith("tnt") else "troponin_i"

        def is_the_assay(reading: Reading) -> bool:
            sensitive = reading.is_a("high_sensitivity") or spelling(reading.unit) in ("ng/l", "pg/ml")
            return reading.measure == measure and sensitive

        return spanning(_samples(serial_troponins(case, is_the_assay), window))

    return Source(read)
