"""Tests that are charted as numbers or short entries, with no report: an echocardiogram's, or a pacemaker's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import DAY, Reading
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.notable import ago, edition_of, from_history, name_of
from pathways.gates.unexplained.results import why_not_routine
from pathways.phrases import some_of

OF_THE_HEART = re.compile(
    r"aort|valv|mitral|tricusp|ventric|sept(al|um)|gradient|echo|pacemaker|pacing|defibril|coronar|pulmonary art"
    r"|\b(tte|tee|ava?|mva?|lv\w{0,4}|rv\w{0,2}|ivsd?|pasp|icd|cied|agatston)\b",
    re.IGNORECASE,
)
# The gates on the rhythm judge a tracing's words, and the numbers that every ECG prints.
TRACINGS = group("ecg", "heart_rhythm")
ECG_INTERVAL = re.compile(
    r"(atrial|ventricular|vent\.?) rate"
    r"|(calculated )?(p|r|t|p-?r|qrs|q-?tc?[bf]?|r-?r)([ -]wave)? (axis|interval|duration)( \(\w+\))?",
    re.IGNORECASE,
)
MOST_LISTED = 6


def measurements(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    concluded = {source for report in case.reports if report.text or report.conclusions for source in report.results}
    studies: dict[str, list[Reading]] = {}
    for reading in case.results.of_studies:
        if reading.source not in concluded:
            studies.setdefault(reading.source, []).append(reading)
    by_time: dict[float, list[Reading]] = {}
    for parts in studies.values():
        by_time.setdefault(parts[0].time, []).extend(_not_routine(workup, parts))
    for odd in filter(None, by_time.values()):
        newest = max(odd, key=lambda reading: reading.charted)
        values = [
            f"{reading.site[:40]} {name_of(reading, 'a measurement')} {reading.quoted[:60]}".strip() for reading in odd
        ]
        when = "" if case.results.is_of_visit(newest) else f" {ago(case, newest)}"
        finding = from_history(newest, f"measured{when}: {some_of(values, MOST_LISTED)}")
        yield replace(finding, quiet=all(map(_has_no_range, odd)), edition=edition_of(*odd))


def _not_routine(workup: Workup, parts: list[Reading]) -> list[Reading]:
    """Of one entry and its components. One of the heart counts at any age, and any other only if it is recent."""
    case = workup.case
    if any(part.is_any(TRACINGS) for part in parts):
        return [part for part in parts if _has_no_range(part) and case.results.is_of_visit(part)]
    is_cardiac = any(OF_THE_HEART.search(f"{part.label} {part.site}") for part in parts)
    if not (is_cardiac or case.within(parts[0], case.limits.recent_days * DAY)):
        return []
    return [
        part
        for part in parts
        if _has_no_range(part)
        or (part.has_result and not case.results.is_of_visit(part) and why_not_routine(workup, part))
    ]


def _has_no_range(reading: Reading) -> bool:
    """A number that we have no way to judge."""
    is_bare = reading.norm.number is not None and reading.norm.side == "unknown" and not reading.measure
    return is_bare and not ECG_INTERVAL.fullmatch(reading.label.strip())
