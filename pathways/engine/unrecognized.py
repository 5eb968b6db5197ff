"""The codes and units of a visit that no table knows, for a site to map."""

from collections.abc import Iterable, Iterator, Set

from mappers.facts import Fact, Reading, Report
from mappers.units import MEASURES
from pathways.assessment import Assessment, UnknownCode, Unrecognized
from pathways.record.case import Case
from pathways.record.other_visits import of_unknown_kind

# These bound an audit entry.
MOST_CODES = 300
LONGEST_TEXT = 200
LONGEST_UNIT = 20


def unrecognized(case: Case, assessments: Iterable[Assessment], *, results_too: bool) -> Unrecognized:
    """A result matters only where a pathway applies, but a diagnosis may be why none does."""
    classes = sorted({code[:LONGEST_TEXT] for encounter in of_unknown_kind(case) for code in encounter.classes})
    visit_classes = tuple(classes[:MOST_CODES])
    if not case.visit.acute:
        return Unrecognized(visit_classes=visit_classes)
    results = case.results.visible if results_too else []
    asked_about = {finding.source for each in assessments for finding in each.findings if finding.settled_by}
    codes = dict.fromkeys(
        _described(fact, asked_about) for fact in _worth_mapping(case, results, asked_about) if _is_unknown(fact)
    )
    costliest = sorted(codes, key=lambda each: (not each.cost_a_question, not each.flagged, each.code))
    units = {
        f"{reading.measure}|{reading.unit[:LONGEST_UNIT]}"
        for reading in (case.results.unreadable if results_too else ())
        if reading.unit and MEASURES[reading.measure].convert(1, reading.unit) is None
    }
    return Unrecognized(tuple(costliest[:MOST_CODES]), tuple(sorted(units)), visit_classes)


def _worth_mapping(case: Case, results: list[Reading], asked_about: Set[str]) -> Iterator[Fact]:
    yield from case.diagnoses.of_visit
    yield from case.studies.tracings
    known = {reading.source for reading in results if reading.meaning.concepts}  # as a diastolic pressure's panel is
    yield from (r for r in results if not r.meaning.concepts and (r.source not in known or _is_flagged(r)))
    # Most of these are of no concern to us, so only one that brought a question is listed.
    chart = case.chart
    for work in (chart.orders, chart.procedures, chart.reports, chart.drugs, chart.doses) if asked_about else ():
        yield from (fact for fact in work if fact.source in asked_about)


def _is_unknown(fact: Fact) -> bool:
    """A report's category may say that it is imaging, while its code leaves open of what."""
    meaning = fact.meaning
    is_known = any(concepts for _, concepts in meaning.parts) if isinstance(fact, Report) else meaning.concepts
    return bool(meaning.codes) and not is_known


def _described(fact: Fact, asked_about: Set[str]) -> UnknownCode:
    meaning = fact.meaning
    return UnknownCode(
        code=meaning.codes[0][:LONGEST_TEXT],
        display=meaning.display[:LONGEST_TEXT],
        text=meaning.label[:LONGEST_TEXT],
        unit=fact.unit[:LONGEST_UNIT] if isinstance(fact, Reading) else "",
        flagged=isinstance(fact, Reading) and _is_flagged(fact),
        cost_a_question=fact.source in asked_about,
    )


def _is_flagged(reading: Reading) -> bool:
    return reading.critical or reading.norm.side not in ("unknown", "normal")
