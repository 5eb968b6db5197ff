"""What was found before this visit, and stands only in a result or a report."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from msgspec.structs import replace

from mappers.facts import DAY, HOUR, UNDATED, YEAR, Reading
from pathways import concepts
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.limits import breaks_a_limit
from pathways.gates.notable import ago, from_history, name_of
from pathways.gates.treatment import RESCUE
from pathways.gates.unexplained.results import why_not_routine
from pathways.phrases import excerpt, stated
from pathways.questions import ECG_REASSURING
from pathways.record.case import Case
from pathways.record.flags import above_its_limit
from pathways.record.picking import of_kind
from pathways.record.statements import clauses
from pathways.record.studies import Study
from pathways.record.visit import LEAD_IN, ON_ARRIVAL
from pathways.reports.old_findings import is_unremarkable
from pathways.sources import newest_readable

# What a scan says of these does not heal, and often never reaches the problem list.
LASTING = re.compile(r"aort|aneurysm|coronar|\b(lad|rca|lcx)\b|valv|ventric|cardiomyopath", re.IGNORECASE)
PATHOGENIC = re.compile(r"pathogenic|positive", re.IGNORECASE)
VARIANT = re.compile(
    r"(?!.*\b(no|non|not|negative)\b)(\W*(likely )?pathogenic\W*$|.*pathogenic (variant|mutation))", re.IGNORECASE
)
SERIOUS_IF_RECENT = concepts.VENOUS_CLOT | group("aortic_dissection")


def earlier_reports(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    newest: dict[str, Finding] = {}
    for study in case.studies.earlier:
        if finding := _from_report(case, study):
            # A film of last week is not superseded by another's, but of many old ECGs one is enough.
            newest[study.entry.source if _is_recent(case, study) else study.name] = finding
    yield from newest.values()


def _is_recent(case: Case, study: Study) -> bool:
    """A monitor that was worn for weeks is read long after it was put on."""
    entry = study.entry
    return max(entry.until, entry.issued) >= case.now - case.limits.recent_care_days * DAY


def _from_report(case: Case, study: Study) -> Finding | None:
    said, entry = study.said, study.entry
    is_cardiac = study.kind == "ecg" or entry.is_a("cardiac_test")
    if not study.text:  # such as a PDF. An old ECG is seldom anything else
        is_wanted = _is_recent(case, study) and entry.is_any(group("cardiac_test", "rhythm_monitor"))
        return from_history(entry, f"{study.name} {ago(case, entry)}, which we cannot read") if is_wanted else None
    if case.within(entry, case.limits.recent_visit_hours * HOUR):  # the patient may have been sent in for it
        quotes = () if said.only_af else said.unpassed
    elif _is_recent(case, study) or entry.time == UNDATED:
        quotes = said.unpassed if said.serious or (is_cardiac and not said.only_af) else _lasting(study)
    elif study.kind == "ecg":
        quotes = said.unpassed if said.serious else ()
    else:
        quotes = said.unpassed if is_cardiac or said.concepts & SERIOUS_IF_RECENT else _lasting(study)
        quotes = quotes if said.serious else tuple(filterfalse(is_unremarkable, quotes))
    if not quotes:
        return None
    finding = from_history(entry, f"{study.name} {ago(case, entry)} read “{excerpt(quotes)}”")
    if said.serious and case.visit.holds(entry, LEAD_IN):  # the referring clinic's
        return replace(finding, serious=True, settled_by=(ECG_REASSURING.name,) if study.kind == "ecg" else ())
    if said.concepts & SERIOUS_IF_RECENT and entry.time >= case.now - case.limits.recent_event_days * DAY:
        return replace(finding, serious=True, settled_by=())
    return replace(finding, quiet=not (said.serious or _is_recent(case, study)))


def _lasting(study: Study) -> tuple[str, ...]:
    return tuple(said for said in study.said.unpassed if LASTING.search(said) and not is_unremarkable(said))


def earlier_cardiac_results(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for measure in ("troponin_t", "troponin_i", "qtc"):
        for reading in reversed(case.results.history(measure, case.limits.recent_care_days * DAY)):
            is_raised = reading.laboratory and above_its_limit(reading, case.limits.troponin_over)
            if not case.results.is_of_visit(reading) and (is_raised or breaks_a_limit(workup, reading)):
                yield _from_result(case, reading)
                break
    for reading in newest_readable(case, "lvef", YEAR):
        if not case.results.is_of_visit(reading) and breaks_a_limit(workup, reading):
            yield _from_result(case, reading)
    genes = case.results.history("genetic_variant", YEAR)
    for gene in [r for r in genes if r.quoted.lower() == "present" or PATHOGENIC.search(r.quoted)][-1:]:
        yield from_history(gene, f"a gene test {ago(case, gene)} found a variant")


def late_results(workup: Workup) -> Iterator[Finding]:
    """A gene test or a culture is reported weeks after it was drawn."""
    case = workup.case
    since = case.now - case.limits.recent_days * DAY
    for reading in case.known(case.chart.observations.worded_results()):
        if reading.until >= since or not reading.has_result or not case.results.is_issued(reading):
            continue
        if VARIANT.match(reading.quoted) or (reading.issued >= since and why_not_routine(workup, reading)):
            yield _from_result(case, reading)


def lasting_remarks(workup: Workup) -> Iterator[Finding]:
    """The size of an aorta may stand only beside a vague diagnosis."""
    case = workup.case
    for diagnosis in [diagnosis for diagnosis in case.diagnoses.listed if diagnosis.remarks]:
        stated = (said for remark in diagnosis.remarks for said, _ in clauses(remark))
        lasting = [said for said in stated if LASTING.search(said) and not is_unremarkable(said)]
        if lasting and case.diagnoses.is_active(diagnosis) and diagnosis not in case.diagnoses.of_visit:
            yield from_history(diagnosis, f"note on {name_of(diagnosis, 'a diagnosis')}: “{excerpt(lasting)}”")


def before_arrival(workup: Workup) -> Iterator[Finding]:
    """What the patient may have been sent or called in for: the clinic's vital signs, or the laboratory's alarm."""
    case = workup.case
    alarming: dict[object, Reading] = {}
    for reading in case.known(
        case.chart.observations.between(case.now - case.limits.recent_days * DAY, case.visit.start)
    ):
        if case.results.is_of_visit(reading) or not reading.has_result or not case.results.is_issued(reading):
            continue
        test = reading.measure or reading.meaning.codes or reading.label
        if _is_alarming(workup, reading):
            alarming[test] = reading
        elif reading.laboratory and reading.amount:  # it has come right. A vital sign that has still counts
            alarming.pop(test, None)
    for reading in alarming.values():
        if not (reading.laboratory and case.results.for_scoring(reading.measure)):
            yield _from_result(case, reading)
    for dose in of_kind(case.doses, RESCUE):
        if case.visit.holds(dose, LEAD_IN) and not case.visit.holds(dose, ON_ARRIVAL):
            yield from_history(dose, f"{name_of(dose, 'a rescue drug')} given before arrival")


def _is_alarming(workup: Workup, reading: Reading) -> bool:
    case = workup.case
    if reading.critical:
        return True
    if not reading.laboratory:
        if not case.visit.holds(reading, LEAD_IN):
            return False
        if reading.amount:
            return breaks_a_limit(workup, reading, "earlier")
        return why_not_routine(workup, reading) is not None and reading.source not in case.results.study_sources
    # A culture is abnormal in words, and comes days after it was drawn.
    if reading.norm.number is None:
        return reading.quoted != "" and why_not_routine(workup, reading) is not None
    return breaks_a_limit(workup, reading)


def _from_result(case: Case, reading: Reading) -> Finding:
    return from_history(reading, f"{excerpt([stated(reading)])} {ago(case, reading)}")
