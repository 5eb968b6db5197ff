"""What is written in the margins: notes beside entries, other forms, and entries of types that we do not interpret."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import DAY, UNDATED, YEAR, Aside, Diagnosis, Drug, Fact, Order
from pathways import concepts
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.workup import Workup
from pathways.gates.notable import from_history, name_of, notable
from pathways.gates.unexplained.history import NOTABLE
from pathways.phrases import excerpt
from pathways.record.case import Case
from pathways.record.medicines import doses_in_visit
from pathways.record.visit import LEAD_IN, ON_ARRIVAL
from pathways.routine import SENTENCE

# An entry of any date is seen if its words name one of these.
LASTING = concepts.CORONARY.union(
    concepts.HEART_FAILURE,
    concepts.VALVE_DISEASE,
    concepts.VENTRICULAR_ARRHYTHMIA,
    concepts.VENOUS_CLOT,
    group("cardiac_device", "cardiomyopathy", "long_qt", "family_sudden_death"),
    *NOTABLE.values(),
)
IN_A_RELATIVE = re.compile(r"sudden|arrest|long qt|brugada|cardiomyopath|marfan|dissection", re.IGNORECASE)
# An order's note that says what to do if something happens does not say that it has.
INSTRUCTION = re.compile(
    r"\b(if|notify|call|prn|as needed|unless|routine|within|max\w*|give|administer|take|do not|dilute|flush|infuse"
    r"|target dose)\b",
    re.IGNORECASE,
)
# A laboratory's note on its method is the same for everyone.
METHOD = re.compile(
    r"referenc|range|calculat|equation|estimat|method|assay|percentile|interpret|cut.?off|verified|replicate|"
    r"h(a?)emoly|fasting|performed|units|[<>≥≤]",
    re.IGNORECASE,
)
ALARM = re.compile(r"critical|called|urgent|suspicious|smear|blasts", re.IGNORECASE)


def remarks(workup: Workup) -> Iterator[Finding]:
    """A bedside scan's finding, a reaction to a drug or a consultant's advice may stand only in a note."""
    case, routine = workup.case, workup.case.options.routine
    for entry, notes in _notes(case):
        unknown = [note for note in notes if not routine.is_value("", note)]
        # Beside these a complaint is why the patient came. Beside a vital sign or a dose, it has come back.
        if isinstance(entry, Diagnosis | Order):
            unknown = [note for note in unknown if not routine.is_complaint(note)]
        if unknown:
            finding = notable(case, entry, f"note on {name_of(entry, 'an entry')}: “{excerpt(unknown)}”")
            yield replace(finding, quiet=not entry.is_a("consult"))


def drug_remarks(workup: Workup) -> Iterator[Finding]:
    """An overdose may stand only beside a home drug, and a reaction only as the reason why an order was stopped."""
    case = workup.case
    for drug in [drug for drug in case.drugs if drug.remarks and _is_lately_remarked(case, drug)]:
        unknown = [note for note in drug.remarks if not case.options.routine.is_note(note)]
        if drug.ordered and drug.status == "taken" and case.visit.holds(drug):
            unknown = [note for note in unknown if not (drug.for_home or _is_instruction(note))]
        if unknown:
            finding = notable(case, drug, f"note on {name_of(drug, 'a drug')}: “{excerpt(unknown)}”")
            written = drug.remarked if case.has_happened(drug.remarked) else case.visit.start
            yield replace(finding, quiet=True, since=max(case.in_view_since(drug), written))


def _is_lately_remarked(case: Case, drug: Drug) -> bool:
    if not case.was_written(drug.remarked):
        return False
    # A hold still stands, however old the order is.
    if drug.status == "held" or case.visit.holds(drug, LEAD_IN) or drug.charted >= case.visit.since(LEAD_IN):
        return True
    # An entry that is long over changes only when it is copied anew.
    is_long_over = drug.status in ("stopped", "completed") and UNDATED < drug.charted < case.now - 2 * YEAR
    return drug.remarked >= case.visit.since(LEAD_IN) and not is_long_over


def _is_instruction(note: str) -> bool:
    """Each sentence must open as one, which "Lips swollen, do not give again" does not."""
    return all(INSTRUCTION.search(sentence.partition(",")[0]) for sentence in SENTENCE.findall(note.strip()))


def _notes(case: Case) -> Iterator[tuple[Fact, tuple[str, ...]]]:
    yield from ((each, each.remarks) for each in case.procedures if each.remarks and case.visit.holds(each, ON_ARRIVAL))
    yield from ((each, each.remarks) for each in case.diagnoses.of_visit if each.remarks)
    yield from ((dose, dose.remarks) for dose in doses_in_visit(case) if dose.remarks)
    for reading in case.results.with_pending:
        if reading.remarks and (notes := [note for note in reading.remarks if note != reading.quoted]):
            yield reading, tuple(n for n in notes if not reading.laboratory or ALARM.search(n) or not METHOD.search(n))
    for order in case.orders:
        if order.remarks and case.visit.holds(order) and not (order.is_a("laboratory") or order.meaning.measure):
            yield order, tuple(note for note in order.remarks if order.is_a("consult") or not _is_instruction(note))


def other_entries(workup: Workup) -> Iterator[Finding]:
    case, routine = workup.case, workup.case.options.routine
    for aside in case.chart.asides:
        if aside.kind == "Encounter" or not _bears_on_today(case, aside):
            continue
        if aside.is_answer and routine.is_value(aside.name, aside.label):
            continue
        if not aside.is_answer and routine.is_procedure(aside.label):  # "Regular diet", "Follow-up appointment"
            continue
        # A booking's date is in the future, but it was there to see.
        finding = from_history(aside, _quoted(aside))
        yield replace(
            finding, quiet=True, since=aside.charted if case.has_happened(aside.charted) else case.visit.start
        )


def on_the_visit(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for aside in case.chart.asides:
        if aside.kind == "Encounter" and case.visit.holds(aside) and not case.options.routine.is_place(aside.label):
            yield notable(case, aside, _quoted(aside))


def _quoted(aside: Aside) -> str:
    return f"{aside.name[:120]}: “{excerpt([aside.label])}”" if aside.label else f"{aside.name} with no words"


def _bears_on_today(case: Case, aside: Aside) -> bool:
    if aside.kind == "FamilyMemberHistory":  # it is often taken down today, and is of someone else
        return bool(IN_A_RELATIVE.search(aside.label))
    is_booking = aside.kind == "Appointment"
    if not case.has_happened(aside.time) and not is_booking:
        return False
    if not LASTING.isdisjoint(aside.meaning.hints):
        return True
    if aside.kind == "DocumentReference":  # an outside test, or the ambulance's report
        return case.within(aside, case.limits.recent_days * DAY)
    return not is_booking and case.visit.holds(aside, LEAD_IN)
