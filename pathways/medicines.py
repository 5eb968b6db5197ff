"""Which drugs the patient takes at home, and which were ordered in this visit."""

from math import inf

from mappers.facts import UNDATED, YEAR, Drug
from pathways.case import Case, of_kind


def is_taken_at_home(case: Case, drug: Drug) -> bool | None:
    """None: the entry leaves it open."""
    listed_now = case.visit.holds(drug) or (drug.charted >= case.visit.start and drug.charted != drug.until)
    if drug.status == "stopped" or (drug.ordered and listed_now):
        return False
    if drug.status == "completed":  # perhaps only since, if the chart was exported later
        return None if case.now < drug.end < inf else False
    if drug.end < min(case.now, case.visit.start):
        # An expired prescription says less than a course that has ended.
        return None if drug.ordered and drug.end >= case.now - YEAR else False
    if drug.status == "taken" or listed_now:
        return True
    return None if drug.charted == UNDATED or drug.charted >= case.now - YEAR else False


def taken_at_home(case: Case, concepts: frozenset[str]) -> list[Drug]:
    return [drug for drug in of_kind(case.drugs, concepts) if is_taken_at_home(case, drug)]


def perhaps_taken(case: Case, concepts: frozenset[str]) -> list[Drug]:
    """Entries of doubtful status, and current drugs that we could not identify at all."""
    doubtful = [drug for drug in of_kind(case.drugs, concepts) if is_taken_at_home(case, drug) is None]
    return doubtful + [drug for drug in case.drugs if not drug.identified and is_taken_at_home(case, drug) is not False]


def ordered_in_visit(case: Case, concepts: frozenset[str]) -> list[Drug]:
    return [drug for drug in of_kind(case.drugs, concepts) if drug.ordered and case.visit.holds(drug)]
