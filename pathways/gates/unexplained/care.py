"""Drugs, procedures and orders of this visit that are more than everyday care."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import DAY, UNDATED, Dose, Drug, Fact, Order
from pathways import concepts
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.notable import ago, from_history, name_of, notable
from pathways.gates.treatment import RESCUE, is_stomach_mixture
from pathways.record.case import Case
from pathways.record.medicines import doses_in_visit, is_taken_at_home
from pathways.record.picking import of_kind
from pathways.record.visit import LEAD_IN, ON_ARRIVAL

# Tests are judged by their results, and the rest by the gates on oxygen and treatment.
EVERYDAY = concepts.IMAGING | group(
    "ecg", "laboratory", "consult", "oxygen_therapy", "oxygen_device", "discharge_order", "cardiology_referral",
    "primary_care_referral",
)  # fmt: skip
NAMED_ELSEWHERE = RESCUE | group("admission", "transfusion", "safety_watch")
INVASIVE = group("surgery", "endoscopy", "pci", "cardiac_ablation")
# What a scan guides is more than a scan.
BY_NEEDLE = re.compile(r"guid|insertion|drain|biopsy|aspirat|centesis|puncture", re.IGNORECASE)
INJECTED_AT_HOME = group("insulin", "lmwh", "glucose_lowering")
# A word → the words of each name that holds it.
HomeDrugs = dict[str, list[frozenset[str]]]


def drugs(workup: Workup) -> Iterator[Finding]:
    """Many EHRs share orders but no administrations, so an order with no dose charted stands for one."""
    case = workup.case
    doses, words = doses_in_visit(case), case.options.routine.drug_words
    orders = [order for order in case.drugs if _stands_for_a_dose(case, order)]
    at_home = _home_drugs(case) if doses or orders else {}
    unusual = [dose for dose in sorted(doses, key=case.in_view_since) if not _is_routine_drug(workup, dose, at_home)]
    for dose in {dose.label: dose for dose in unusual}.values():  # the latest of each
        yield notable(case, dose, f"{name_of(dose, 'an unnamed drug')} given", about=dose.source)
    given = {words(dose.label) for dose in doses}
    for order in orders:
        if words(order.label) not in given and not _is_routine_drug(workup, order, at_home):
            yield notable(case, order, f"{name_of(order, 'an unnamed drug')} ordered")


def _stands_for_a_dose(case: Case, order: Drug) -> bool:
    is_for_now = order.ordered and not (order.for_home or order.as_needed)
    return is_for_now and order.status not in ("stopped", "held") and case.visit.holds(order)


def _is_routine_drug(workup: Workup, drug: Dose | Drug, at_home: HomeDrugs) -> bool:
    case = workup.case
    if drug.is_any(RESCUE) and isinstance(drug, Dose) and not is_stomach_mixture(case, drug):
        return True  # the gate on treatment names it
    if drug.is_any(workup.round.treatments) or (drug.is_a("sedative") and _was_cardioverted(workup)):
        return True
    # An order that names no route is seldom for a vein, but a dose may have been.
    may_be_intravenous = drug.intravenous is not False if isinstance(drug, Dose) else bool(drug.intravenous)
    if case.options.routine.is_drug(drug.label, may_be_intravenous=may_be_intravenous):
        return True
    return not may_be_intravenous and _is_a_home_drug(case, drug, at_home)


def _was_cardioverted(workup: Workup) -> bool:
    case = workup.case
    return any(map(case.visit.holds, of_kind(case.procedures, concepts.CARDIOVERSION & workup.round.treatments)))


def _is_a_home_drug(case: Case, drug: Fact, at_home: HomeDrugs) -> bool:
    if "inject" in drug.label.lower() and not drug.is_any(INJECTED_AT_HOME):
        return False
    named = case.options.routine.drug_words(drug.label)
    return bool(named) and any(named <= home for home in at_home.get(min(named), ()))


def _home_drugs(case: Case) -> HomeDrugs:
    found: HomeDrugs = {}
    for name in {drug.label for drug in case.drugs if is_taken_at_home(case, drug)}:
        words = case.options.routine.drug_words(name)
        for word in words:
            found.setdefault(word, []).append(words)
    return found


def repeated_doses(workup: Workup) -> Iterator[Finding]:
    case, limits = workup.case, workup.case.limits
    doses = doses_in_visit(case)
    by_vein = [dose for dose in doses if dose.intravenous is not False]
    for name, given, most in (
        ("IV opioids", of_kind(by_vein, group("opioid")), limits.repeated_iv_doses_from),
        ("IV benzodiazepines", of_kind(by_vein, group("benzodiazepine")), limits.repeated_iv_doses_from),
        (
            "IV fluid",
            [dose for dose in by_vein if case.options.routine.is_fluid(dose.label)],
            limits.iv_fluid_doses_from,
        ),
        ("a nitrate", of_kind(doses, group("nitrate")), limits.repeated_nitrate_doses_from),
    ):
        if len(given) >= most:
            last = max(given, key=lambda dose: dose.charted)
            yield notable(case, last, f"{len(given)} doses of {name} ({name_of(last, 'unnamed')})")


def procedures_and_orders(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for procedure in case.procedures:
        if case.visit.holds(procedure, ON_ARRIVAL) and _is_unplaced(workup, procedure):
            yield notable(case, procedure, f"{name_of(procedure, 'a procedure')} in this visit")
    for order in case.orders:
        if _is_for_now(case, order) and _is_unplaced(workup, order):
            yield notable(case, order, f"ordered: {name_of(order, 'something with no name')}")


def _is_unplaced(workup: Workup, work: Fact) -> bool:
    return not (work.is_any(NAMED_ELSEWHERE) or is_routine_procedure(workup, work))


def _is_for_now(case: Case, order: Order) -> bool:
    """An order for a test that has a code is judged by its result."""
    is_test = order.meaning.measure or any(code.startswith("loinc|") for code in order.meaning.codes)
    is_placed = order.status in ("active", "done") and not order.as_needed and order.due <= case.now + DAY
    return is_placed and not is_test and case.visit.holds(order)


def is_routine_procedure(workup: Workup, work: Fact) -> bool:
    if work.is_any(workup.round.treatments):
        return True
    is_a_test = work.is_any(EVERYDAY) and not work.is_any(INVASIVE) and not BY_NEEDLE.search(work.label)
    return is_a_test or workup.case.options.routine.is_procedure(work.label)


def taken_just_before(workup: Workup) -> Iterator[Finding]:
    """One dose that is reported and not ordered, such as the patient's own epinephrine."""
    case = workup.case
    reported = [drug for drug in case.drugs if drug.status == "completed" and not drug.ordered]
    single = [drug for drug in reported if drug.dated_by == "event" and drug.time >= case.visit.since(LEAD_IN)]
    at_home = _home_drugs(case) if single else {}
    for drug in {drug.label: drug for drug in single}.values():
        if not _is_routine_drug(workup, drug, at_home):
            yield notable(case, drug, f"{name_of(drug, 'an unnamed drug')} taken before arrival")


def new_at_home(workup: Workup) -> Iterator[Finding]:
    """A drug that was just begun shows another illness, and may be the cause of this one."""
    case = workup.case
    since, words = case.now - case.limits.recent_days * DAY, case.options.routine.drug_words
    begun = [drug for drug in case.drugs if drug.time >= since and (drug.ordered or drug.dated_by == "event")]
    begun = [drug for drug in begun if drug.until < case.visit.since(ON_ARRIVAL) and is_taken_at_home(case, drug)]
    old = {words(drug.label) for drug in case.drugs if UNDATED < drug.time < since} if begun else set()
    for name, drug in {words(drug.label): drug for drug in begun}.items():
        if name not in old:
            yield replace(from_history(drug, f"{name_of(drug, 'a drug')}, new {ago(case, drug)}"), quiet=True)
