"""Which drugs the patient takes at home, and which were ordered in this visit."""

from math import inf

from mappers.facts import DAY, UNDATED, YEAR, Dose, Drug, Fact
from pathways.concepts import ANTICOAGULANTS, group
from pathways.record.case import Case
from pathways.record.picking import of_kind
from pathways.record.visit import ON_ARRIVAL

ROUTES = group("intravenous", "infusion", "other_route")
LONGEST_NAME = 30


def is_taken_at_home(case: Case, drug: Drug) -> bool | None:
    """None: the entry leaves it open."""
    listed_now = case.visit.holds(drug) or (drug.charted >= case.visit.start and drug.charted != drug.until)
    if drug.status == "stopped" or (drug.ordered and listed_now):
        return False
    if drug.status == "completed":  # perhaps only since, if the chart was exported later
        return None if case.now < min(drug.end, drug.expires) < inf else False
    arrival = min(case.now, case.visit.start)
    if drug.end < arrival:
        return False
    if drug.expires < arrival:  # an expired prescription says less than a course that has ended
        return None if drug.ordered and drug.expires >= case.now - YEAR else False
    if drug.begins > case.now:
        return None
    if drug.status == "taken" or (listed_now and drug.status == "unknown"):
        return None if drug.doubtful or stopped_since(case, drug.meaning.concepts, drug) else True
    return None if drug.charted == UNDATED or drug.charted >= case.now - YEAR else False


def stopped_since(case: Case, concepts: frozenset[str], entry: Fact) -> bool:
    """Whether a later list says that such a drug is not taken. One list can hold an old drug and its successor."""
    reports = (drug for drug in case.drugs if not drug.ordered and drug.status in ("stopped", "held"))
    drug_kinds = concepts - ROUTES
    return any(
        drug_kinds and drug_kinds <= drug.meaning.concepts and drug.charted > entry.charted + DAY for drug in reports
    )


def taken_at_home(case: Case, concepts: frozenset[str]) -> list[Drug]:
    return [drug for drug in of_kind(case.drugs, concepts) if is_taken_at_home(case, drug)]


def perhaps_taken(case: Case, concepts: frozenset[str]) -> list[Drug]:
    """Entries of doubtful status, and current drugs that we could not identify at all."""
    doubtful = [drug for drug in of_kind(case.drugs, concepts) if is_taken_at_home(case, drug) is None]
    return doubtful + [drug for drug in case.drugs if not drug.identified and is_taken_at_home(case, drug) is not False]


def on_hold(case: Case) -> str:
    """Such as "warfarin on hold". Empty if no oral anticoagulant is."""
    held = [drug for drug in of_kind(case.drugs, group("oral_anticoagulant")) if drug.status == "held"]
    names = [drug.label if 0 < len(drug.label) <= LONGEST_NAME else "anticoagulant" for drug in held]
    return f"{names[-1]} on hold" if names else ""


def is_full_course(case: Case, drug: Drug) -> bool:
    """Whether an anticoagulant goes on protecting a patient with AF, as a single or a prophylactic dose does not."""
    return not (drug.prophylactic or drug.doubtful or drug.once or drug.end <= case.now or drug.begins > case.now + DAY)


def ordered_in_visit(case: Case, concepts: frozenset[str]) -> list[Drug]:
    return [drug for drug in of_kind(case.drugs, concepts) if drug.ordered and case.visit.holds(drug)]


def doses_in_visit(case: Case) -> list[Dose]:
    """With the ambulance's, and those with no date."""
    return [dose for dose in dict.fromkeys(case.doses) if case.visit.holds(dose, ON_ARRIVAL) or dose.time == UNDATED]


def is_anticoagulated(case: Case, *, perhaps: bool = False) -> bool:
    doubtful = perhaps and (
        perhaps_taken(case, ANTICOAGULANTS) or case.diagnoses.active(group("long_term_anticoagulant"))
    )
    return bool(taken_at_home(case, ANTICOAGULANTS) or doubtful)
