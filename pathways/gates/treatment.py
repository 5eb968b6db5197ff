"""Gates on treatment that is under way or recent, and on drugs that lengthen the QT interval."""

from collections.abc import Iterator
from math import inf

from mappers.facts import DAY, HOUR, MINUTE, UNDATED, Dose, Fact
from pathways.assessment import Finding
from pathways.case import ON_ARRIVAL, Case, latest, of_kind
from pathways.concepts import CARDIAC_SURGERY, CARDIOVERSION, QT_DRUGS, group
from pathways.gates.limits import Normal
from pathways.medicines import ordered_in_visit, perhaps_taken, taken_at_home
from pathways.pathway import Workup
from pathways.phrases import stated
from pathways.questions import QTC
from pathways.visit import ACUTE_FOR, inpatient_since

DIURETIC = group("loop_diuretic")
SHORT_ACTING = group("rate_control", "cardioverting_drug", "sedative")
RESUSCITATION = {
    "CPR": group("cpr"),
    "ventilation": group("mechanical_ventilation"),
    "mechanical circulatory support": group("circulatory_support"),
    "thrombolysis": group("thrombolytic"),
    "a pressor or inotrope": group("inotrope", "epinephrine"),
}
MONITORING = group("ecg", "oxygen_therapy")  # oxygen has a gate of its own
# A stay that is still open after this long was never closed.
LONGEST_STAY = 90 * DAY


def _drug(fact: Fact) -> str:
    return fact.label or "an unnamed drug"


def active_treatment(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    doses = [dose for dose in dict.fromkeys(case.doses) if _bears_on_visit(case, dose)]
    yield from _resuscitation(case, doses)
    yield from _doses(case, doses)
    yield from _orders_with_no_dose(case, doses)
    yield from _procedures(case)
    yield from _admission(case)


def _lately(case: Case) -> tuple[float, str]:
    minutes = case.limits.recent_treatment_minutes
    return case.now - minutes * MINUTE, f"in the last {minutes:g} minutes"


def _bears_on_visit(case: Case, dose: Dose) -> bool:
    """A dose with no route that we know may be intravenous, and an undated one may be recent."""
    if dose.intravenous is False and not dose.is_a("sedative"):
        return False
    carried_in = dose.end >= _lately(case)[0] or (dose.in_progress and case.within(dose, ACUTE_FOR))
    return case.visit.holds(dose, ON_ARRIVAL) or carried_in or dose.time == UNDATED


def _resuscitation(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    for name, kinds in RESUSCITATION.items():
        if given := of_kind([*(p for p in case.procedures if case.visit.holds(p, ON_ARRIVAL)), *doses], kinds):
            yield Finding(f"{name} in this visit", True, given[0].source)


def _doses(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    cutoff, lately = _lately(case)
    for dose in doses:
        if dose.in_progress or dose.end > max(case.now, dose.until):
            yield Finding(f"{_drug(dose)} is running", source=dose.source)
        elif dose.is_any(DIURETIC):
            yield Finding(f"{_drug(dose)} given in this visit", source=dose.source)
        elif (dose.is_any(SHORT_ACTING) or not dose.identified) and dose.dated_by == "encounter":
            yield Finding(f"{_drug(dose)} given, with no time charted", source=dose.source)
        elif (dose.is_any(SHORT_ACTING) or not dose.identified) and dose.end >= cutoff:
            yield Finding(f"{_drug(dose)} given {lately}", source=dose.source)


def _orders_with_no_dose(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    """Many EHRs share orders but no administrations."""
    for order in case.drugs:
        if not (order.ordered and (order.intravenous or order.infused) and case.visit.holds(order)):
            continue
        dosed = any(
            dose.label == order.label or dose.is_any(order.meaning.concepts & (DIURETIC | SHORT_ACTING))
            for dose in doses
            if dose.until >= order.time
        )
        under_way = order.status == "taken" and (order.infused or order.is_a("inotrope"))
        if not dosed and (
            under_way or order.is_any(DIURETIC) or (order.is_any(SHORT_ACTING) and order.until >= _lately(case)[0])
        ):
            yield Finding(f"IV order: {_drug(order)}", source=order.source)


def _procedures(case: Case) -> Iterator[Finding]:
    cutoff, lately = _lately(case)
    for procedure in case.procedures:
        name = "cardioversion" if procedure.is_any(CARDIOVERSION) else "sedation" if procedure.is_a("sedation") else ""
        in_visit = case.visit.holds(procedure)
        if name and procedure.end >= cutoff:
            yield Finding(f"{name} {lately}", source=procedure.source)
        elif name and in_visit and procedure.dated_by == "encounter":
            yield Finding(f"{name}, with no time charted", source=procedure.source)
        elif in_visit and procedure.status == "in-progress" and not procedure.is_any(MONITORING):
            yield Finding(f"{name or procedure.label or 'a procedure'} is under way", source=procedure.source)


def _admission(case: Case) -> Iterator[Finding]:
    visit, chart = case.visit, case.chart
    for order in of_kind(case.orders, group("admission")):
        if (order.status in ("active", "done") and visit.holds(order)) or (
            order.status == "active" and order.time == UNDATED
        ):
            yield Finding("admission is ordered", source=order.source)
    for order in of_kind(case.orders, CARDIAC_SURGERY | group("pci")):
        if order.status == "active" and (visit.holds(order) or order.priority in ("stat", "asap", "urgent")):
            yield Finding("PCI or cardiac surgery is ordered", source=order.source)
    for stay in chart.planned_encounters:
        if stay.id == visit.part_of or (stay.kind != "other" and visit.start <= stay.time <= case.now + DAY):
            yield Finding("admission is planned", source=stay.source)
    for stay in case.known(encounter for encounter in chart.encounters if encounter.end > case.now):
        forgotten = stay.end == inf and UNDATED < stay.time < case.now - LONGEST_STAY
        if stay.id == visit.part_of or (inpatient_since(chart, stay) < inf and not forgotten):
            yield Finding("an admission has begun", source=stay.source)


def recent_procedure(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    limits, visit = case.limits, case.visit
    devices = group("icd_implantation", "pacemaker_implantation", "laa_occlusion", "transcatheter_valve")
    for name, kinds, days in (
        ("ablation", group("cardiac_ablation"), limits.recent_surgery_days),
        ("cardiac surgery", CARDIAC_SURGERY, limits.recent_surgery_days),
        ("PCI", group("pci"), limits.recent_pci_or_device_days),
        ("a cardiac device was placed", devices, limits.recent_pci_or_device_days),
    ):
        if found := [p for p in of_kind(case.procedures, kinds) if p.end >= case.now - days * DAY]:
            yield Finding(f"{name} in the last {days:g} days", source=found[0].source)
    for other in case.chart.encounters:
        separate = other.id not in visit.encounters and other.id != visit.part_of and other.kind != "other"
        if separate and case.now - limits.recent_visit_hours * HOUR <= other.end <= case.now:
            what = "a hospital stay" if other.kind == "inpatient" else "another acute visit"
            yield Finding(f"{what} ended in the last {limits.recent_visit_hours:g} hours", source=other.source)
            break


def qt_drug(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    doses = [dose for dose in of_kind(case.doses, QT_DRUGS) if case.visit.holds(dose)]
    drugs: list[Fact] = [*taken_at_home(case, QT_DRUGS), *ordered_in_visit(case, QT_DRUGS), *doses]
    doubtful = perhaps_taken(case, QT_DRUGS)
    answer = workup.told.given("sotalol")
    if drugs:
        lead, source = f"on {min(drugs[0].meaning.concepts & QT_DRUGS)}", drugs[0].source
    elif answer and answer.value:
        lead, source = "on sotalol", answer.source
    elif doubtful:
        named = doubtful[0].meaning.concepts & QT_DRUGS
        lead, source = f"may be on {min(named)}" if named else "on a drug that we cannot identify", doubtful[0].source
    else:
        return
    potassium = latest(case.readings("potassium"))
    least = case.limits.qt_drug_potassium_under
    if not potassium:
        yield Finding(f"{lead}, with no potassium in this visit", source=source)
    elif short := Normal(under=least).worst(potassium):
        yield Finding(f"{lead}, with {stated(short)} (under {least:g})", source=short.source)
    if not case.readings("qtc") and workup.answers.current(QTC.name) is None:
        yield Finding(f"{lead}, with no QTc in this visit", source=source, settled_by=(QTC.name,))
