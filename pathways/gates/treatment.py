"""Gates on treatment that is under way or recent, and on drugs that lengthen the QT interval."""

from collections.abc import Iterator

from mappers.facts import DAY, HOUR, MINUTE, UNDATED, Fact
from pathways.assessment import Finding
from pathways.case import Case, latest, of_kind
from pathways.concepts import CARDIAC_SURGERY, CARDIOVERSION, QT_DRUGS, group
from pathways.gates.limits import Normal
from pathways.medicines import ordered_in_visit, perhaps_taken, taken_at_home
from pathways.pathway import Workup
from pathways.phrases import stated
from pathways.questions import QTC
from pathways.visit import inpatient_since

DIURETIC = group("loop_diuretic")
SHORT_ACTING = group("rate_control", "cardioverting_drug", "sedative")


def _drug(fact: Fact) -> str:
    return fact.label or "an unnamed drug"


def active_treatment(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    minutes = case.limits.recent_treatment_minutes
    cutoff, lately = case.now - minutes * MINUTE, f"in the last {minutes:g} minutes"
    # A dose with no route that we know may be intravenous, and an undated one may be recent.
    for dose in dict.fromkeys(case.doses):
        if dose.intravenous is False and not dose.is_a("sedative"):
            continue
        ends = dose.end if dose.end != dose.until else None
        carried_in = dose.end >= cutoff or (dose.in_progress and case.within(dose, 3 * DAY))
        if not (case.visit.holds(dose) or carried_in or dose.time == UNDATED):
            continue
        if (dose.in_progress and ends is None) or (ends is not None and ends > case.now):
            yield Finding(f"{_drug(dose)} infusion is running", source=dose.source)
        elif dose.is_any(DIURETIC):
            yield Finding(f"{_drug(dose)} given in this visit", source=dose.source)
        elif (dose.is_any(SHORT_ACTING) or not dose.identified) and (dose.end >= cutoff or dose.time == UNDATED):
            yield Finding(f"{_drug(dose)} given {lately}", source=dose.source)
    if not any(case.visit.holds(dose) for dose in case.doses):  # many EHRs share orders but no administrations
        for order in ordered_in_visit(case, DIURETIC | SHORT_ACTING):
            if order.intravenous and (order.is_any(DIURETIC) or order.until >= cutoff):
                yield Finding(f"IV {_drug(order)} ordered", source=order.source)
    for name, kinds in (("cardioversion", CARDIOVERSION), ("sedation", group("sedation"))):
        for procedure in of_kind(case.procedures, kinds):
            if procedure.end >= cutoff or (procedure.status == "in-progress" and case.visit.holds(procedure)):
                yield Finding(f"{name} {lately}", source=procedure.source)
                break
    yield from _admission(case)


def _admission(case: Case) -> Iterator[Finding]:
    visit = case.visit
    for order in of_kind(case.orders, group("admission")):
        if order.status in ("active", "done") and (
            visit.holds(order) or (order.time == UNDATED and order.status == "active")
        ):
            yield Finding("admission is ordered", source=order.source)
            return
    for encounter in case.known(case.chart.encounters):
        is_admission = encounter.id == visit.part_of or inpatient_since(case.chart, encounter) < float("inf")
        if is_admission and encounter.end > case.now:
            yield Finding("an admission has begun", source=encounter.source)
            return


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
    answer = workup.answers.given("sotalol")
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
