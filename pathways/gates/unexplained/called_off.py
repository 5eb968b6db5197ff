"""Tests, procedures and doses of this visit that were wanted, and then called off."""

from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import DAY, UNDATED, CalledOff, Fact
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.notable import ago, name_of, notable
from pathways.gates.pending import is_a_scan
from pathways.gates.unexplained.care import is_routine_procedure
from pathways.phrases import excerpt
from pathways.record.case import Case
from pathways.record.visit import ON_ARRIVAL

# Nobody asks for one of these, or for a scan, without a suspicion.
FOR_A_SUSPICION = group("d_dimer", "consult", "cardiac_test")


def called_off(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    called = case.known(case.chart.called_off)
    standing = _standing_work(case) if any(_is_of_today(case, work) for work in called) else set()
    for work in called:
        is_today = _is_of_today(case, work)
        is_open = is_today and _leaves_a_question(workup, work) and standing.isdisjoint(_names(work))
        # Why last week's cardioversion was put off may still hold.
        is_recent = case.within(work, case.limits.recent_days * DAY) and work.is_any(workup.round.treatments)
        unknown = [note for note in work.remarks if not case.options.routine.is_note(note)]
        if is_open or (unknown and (is_today or (is_recent and not work.is_drug))):
            when = "" if is_today else f" {ago(case, work)}"
            text = f"{name_of(work, 'something with no name')} was called off{when}"
            finding = notable(case, work, f"{text}: “{excerpt(unknown)}”" if unknown else text)
            yield replace(finding, quiet=not is_open)


def _is_of_today(case: Case, work: CalledOff) -> bool:
    """What was not done often has no time but that of its last change."""
    was_changed_today = work.time == UNDATED and work.charted >= case.visit.start and case.was_written(work.charted)
    return was_changed_today or case.visit.holds(work, ON_ARRIVAL)


def _leaves_a_question(workup: Workup, work: CalledOff) -> bool:
    if work.is_drug:
        return False
    if is_a_scan(work) or work.is_any(FOR_A_SUSPICION) or work.meaning.measure in FOR_A_SUSPICION:
        return True
    return not (work.meaning.measure or is_routine_procedure(workup, work))


def _standing_work(case: Case) -> set[str]:
    """An order is often cancelled for its duplicate, which the other gates then judge."""
    placed = (order for order in case.orders if order.status in ("active", "done"))
    done = (procedure for procedure in case.procedures if procedure.status != "abandoned")
    work: list[Fact] = [*placed, *done, *case.reports, *case.results.visible]
    return {name for entry in work if case.visit.holds(entry) for name in _names(entry)}


def _names(work: Fact) -> set[str]:
    return {work.label.lower(), work.meaning.measure, *work.meaning.codes} - {""}
