"""What a visit's chart says of supplemental oxygen."""

from mappers.facts import Fact
from pathways.concepts import group
from pathways.record.case import Case
from pathways.record.picking import latest, of_kind

OXYGEN = group("oxygen_therapy", "oxygen_device")
ROOM_AIR = {"oxygen_flow": 0, "oxygen_fraction": 21}


def _readings(case: Case) -> dict[Fact, bool]:
    on: dict[Fact, bool] = {}
    about = [r for r in case.results.visible if r.measure in ROOM_AIR or r.finding or r.meaning.concepts & OXYGEN]
    for reading in filter(case.visit.holds, about):
        said = reading.finding.concepts if reading.finding else frozenset()
        if reading.measure in ROOM_AIR and reading.amount:
            if (is_on := reading.amount.high > ROOM_AIR[reading.measure]) or not reading.by_name:
                on[reading] = is_on
        elif "room_air" in said or (reading.is_any(OXYGEN) and (reading.quoted == "false" or "negative" in said)):
            on[reading] = False
        elif said & OXYGEN or reading.is_any(OXYGEN) or reading.is_a("oxygen_delivery_method"):
            on[reading] = True
    return on


def _therapy(case: Case) -> dict[Fact, bool]:
    """Each oxygen therapy entry, and whether it still goes on."""
    if OXYGEN.isdisjoint(case.work_concepts):
        return {}
    entries: dict[Fact, bool] = {
        **{
            p: p.status == "in-progress" or p.end > case.now or p.end == p.until
            for p in of_kind(case.procedures, OXYGEN)
        },
        **{
            dose: dose.in_progress or dose.end > case.now or dose.end == dose.until
            for dose in of_kind(case.doses, OXYGEN)
        },
        **{
            order: order.status == "active"
            for order in of_kind(case.orders, OXYGEN)
            if order.status != "draft" and not order.as_needed
        },
        **{drug: drug.status in ("taken", "unknown") for drug in of_kind(case.drugs, OXYGEN)},
    }
    return {entry: goes_on for entry, goes_on in entries.items() if case.visit.holds(entry)}


def oxygen_given(case: Case) -> list[Fact]:
    """The entries that show oxygen at some time in this visit."""
    return [*(reading for reading, on in _readings(case).items() if on), *_therapy(case)]


def current_oxygen(case: Case) -> list[tuple[Fact, bool]]:
    """The newest word on it. Therapy with no end goes on until a later reading shows room air."""
    entries = _readings(case) | {entry: True for entry, goes_on in _therapy(case).items() if goes_on}
    return [(entry, entries[entry]) for entry in latest(list(entries))]
