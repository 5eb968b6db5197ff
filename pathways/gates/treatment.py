"""The gate on treatment that is under way, or was given too lately to judge."""

from collections.abc import Iterator

from mappers.facts import HOUR, MINUTE, UNDATED, Dose, Drug, Fact
from pathways.assessment import Finding
from pathways.concepts import CARDIAC_SURGERY, CARDIOVERSION, group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.record.case import Case
from pathways.record.other_visits import is_planned_soon, open_encounters
from pathways.record.picking import of_kind
from pathways.record.visit import ACUTE_FOR, ON_ARRIVAL
from pathways.sources import DOSES, DRUG_LISTS, ORDERS, PROCEDURES

DIURETIC = group("loop_diuretic")
SHORT_ACTING = group("rate_control", "cardioverting_drug", "sedative")
RESUSCITATION = {
    "CPR": group("cpr"),
    "ventilation": group("mechanical_ventilation"),
    "mechanical circulatory support": group("circulatory_support"),
    "thrombolysis": group("thrombolytic"),
    "a pressor or inotrope": group("inotrope", "epinephrine"),
    "a rescue drug": group("rescue_drug"),
    "defibrillation": group("defibrillation"),
    "pacing": group("pacing"),
    "pericardiocentesis": group("pericardiocentesis"),
}
RESCUE = frozenset().union(*RESUSCITATION.values())
# A drip of one of these is not over until the chart says so. A bag of saline runs out.
TITRATED = DIURETIC | SHORT_ACTING | group("heparin", "lmwh", "nitrate", "insulin", "inotrope", "antihypertensive")
BY_ANY_ROUTE = group("sedative", "epinephrine", "rescue_drug")
MONITORING = group("ecg", "oxygen_therapy")  # oxygen has a gate of its own


def _drug(fact: Fact) -> str:
    return fact.label or "an unnamed drug"


def active_treatment(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    doses = [dose for dose in dict.fromkeys(case.doses) if _bears_on_visit(case, dose)]
    yield from _resuscitation(case, doses)
    yield from _doses(case, doses)
    yield from _orders(case, doses)
    yield from _transfusion(case, doses) if "transfusion" in case.work_concepts else ()
    yield from _procedures(case)
    yield from _orders_to_stay(case)
    yield from _admission(case)


def _lately(case: Case) -> tuple[float, str]:
    minutes = case.limits.recent_treatment_minutes
    return case.now - minutes * MINUTE, f"in the last {minutes:g} minutes"


def _bears_on_visit(case: Case, dose: Dose) -> bool:
    """A dose with no route that we know may be intravenous, and an undated one may be recent."""
    # A lorazepam tablet is no sedation, but ketamine by any route is.
    if dose.intravenous is False and (
        not dose.is_any(BY_ANY_ROUTE) or case.options.routine.is_drug(dose.label, may_be_intravenous=False)
    ):
        return False
    carried_in = dose.end >= _lately(case)[0] or (dose.in_progress and case.within(dose, ACUTE_FOR))
    return case.visit.holds(dose, ON_ARRIVAL) or carried_in or dose.time == UNDATED


def _resuscitation(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    treatments: list[Fact] = [*(p for p in case.procedures if case.visit.holds(p, ON_ARRIVAL)), *doses]
    for name, kinds in RESUSCITATION.items() if of_kind(treatments, RESCUE) else ():
        if given := [entry for entry in of_kind(treatments, kinds) if not is_stomach_mixture(case, entry)]:
            which = f" ({given[0].label[:40]})" if isinstance(given[0], Dose) and given[0].label else ""
            yield Finding(f"{name}{which} in this visit", True, given[0].source)


def is_stomach_mixture(case: Case, entry: Fact) -> bool:
    """It may hold a little atropine."""
    is_swallowed = isinstance(entry, Dose) and not entry.intravenous
    return is_swallowed and case.options.routine.is_mixture(entry.label)


def _doses(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    cutoff, lately = _lately(case)
    watched = case.limits.after_ibutilide_hours
    for dose in doses:
        if dose.in_progress or dose.end > max(case.now, dose.until):
            yield Finding(f"{_drug(dose)} is running", source=dose.source, about=dose.source)
        elif dose.is_any(DIURETIC):
            yield Finding(f"{_drug(dose)} given in this visit", source=dose.source, about=dose.source)
        elif dose.is_a("ibutilide") and dose.end >= case.now - watched * HOUR:
            yield Finding(f"{_drug(dose)} given in the last {watched:g} hours", source=dose.source)
        elif (dose.is_any(SHORT_ACTING) or not dose.identified) and dose.dated_by == "encounter":
            yield Finding(f"{_drug(dose)} given, with no time charted", source=dose.source)
        elif (dose.is_any(SHORT_ACTING) or not dose.identified) and dose.end >= cutoff:
            yield Finding(f"{_drug(dose)} given {lately}", source=dose.source)


def _orders(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    """Many EHRs share orders but no administrations, and chart a drip as one completed dose."""
    last_doses: dict[str, Dose] = {}
    for dose in sorted(doses, key=_lateness):
        last_doses |= dict.fromkeys(_names_and_kinds(dose), dose)
    for order in case.drugs:
        if not (order.ordered and (order.intravenous or order.infused) and case.visit.holds(order)):
            continue
        alike = (last_doses[key] for key in _names_and_kinds(order) if key in last_doses)
        last = max((dose for dose in alike if dose.until >= order.time), key=_lateness, default=None)
        if order.as_needed and last is None and case.chart.received("MedicationAdministration"):
            continue
        if _is_dripping(case, order, last) or (last is None and _stands_for_a_dose(case, order)):
            yield Finding(f"IV order: {_drug(order)}", source=order.source)


def _names_and_kinds(drug: Fact) -> list[str]:
    return [f"named {drug.label}", *drug.meaning.concepts & TITRATED]


def _lateness(dose: Dose) -> tuple[float, float]:
    return dose.until, dose.end


def _is_dripping(case: Case, order: Drug, last_dose: Dose | None) -> bool:
    cutoff = _lately(case)[0]
    if order.status != "taken" or not order.infused:
        return False
    if order.once or not order.is_any(TITRATED):
        return last_dose is None and order.end >= cutoff
    if not order.is_any(SHORT_ACTING):
        return True
    # Rate control is often turned off with its order left open. A bolus given over minutes does not show that.
    bolus = case.limits.longest_bolus_minutes * MINUTE
    if last_dose and last_dose.until + bolus < last_dose.end < cutoff:
        return False
    return order.end >= cutoff or bool(last_dose and last_dose.until > order.end)


def _stands_for_a_dose(case: Case, order: Drug) -> bool:
    return not order.for_home and (
        order.is_any(DIURETIC)
        or (order.is_any(group("inotrope", "thrombolytic")) and not order.as_needed)
        or (order.is_any(SHORT_ACTING) and max(order.until, order.begins) >= _lately(case)[0])
        or (order.is_a("ibutilide") and case.within(order, case.limits.after_ibutilide_hours * HOUR))
    )


def _transfusion(case: Case, doses: list[Dose]) -> Iterator[Finding]:
    orders = (order for order in case.orders if order.status in ("active", "done"))
    entries: list[Fact] = [*case.procedures, *orders, *doses]
    if found := [entry for entry in of_kind(entries, group("transfusion")) if case.visit.holds(entry)]:
        yield Finding("a transfusion is ordered or was given", source=found[0].source)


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


def _orders_to_stay(case: Case) -> Iterator[Finding]:
    visit = case.visit
    observed = any(e.kind == "observation" and e.id in visit.encounters for e in case.chart.encounters)
    for order in of_kind(case.orders, group("admission")):
        is_current = visit.holds(order) or (order.status == "active" and order.time == UNDATED)
        # An order for observation has been carried out once the patient is under it.
        if is_current and order.status in ("active", "done") and not (observed and order.is_a("observation_order")):
            yield Finding("admission is ordered", source=order.source)
    for order in of_kind(case.orders, CARDIAC_SURGERY | group("pci")):
        if order.status == "active" and (visit.holds(order) or order.priority in ("stat", "asap", "urgent")):
            yield Finding("PCI or cardiac surgery is ordered", source=order.source)
    for order in of_kind(case.orders, group("safety_watch")):
        if order.status == "active" and visit.holds(order):
            yield Finding(f"ordered: {order.label[:80]}", source=order.source)


def _admission(case: Case) -> Iterator[Finding]:
    visit = case.visit
    for stay in case.chart.planned_encounters:
        if stay.id == visit.part_of or (stay.kind not in ("other", "unknown") and is_planned_soon(case, stay)):
            yield Finding("admission is planned", source=stay.source)
    for stay in open_encounters(case):
        if stay.kind == "inpatient" or stay.id == visit.part_of:
            yield Finding("an admission has begun", source=stay.source)


ACTIVE_TREATMENT = Gate(
    code="active-treatment",
    title="Treatment finished",
    rules=(
        f"Serious, in this visit: {', '.join(RESUSCITATION)}.",
        "An infusion or a procedure is under way.",
        "An IV diuretic or a transfusion was given in this visit.",
        "IV rate control, ibutilide, sedation or a cardioversion was too recent to judge.",
        "A sitter, a psychiatric hold, PCI or cardiac surgery is ordered.",
        "An admission is ordered, planned or begun.",
    ),
    checks=(active_treatment,),
    needs=(*DRUG_LISTS, DOSES, PROCEDURES, ORDERS),
)
