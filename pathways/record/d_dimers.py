"""How a D-dimer stands to its limit, and to the limit for the patient's age."""

from typing import Literal

from mappers.facts import Reading
from pathways.record.case import Case
from pathways.record.flags import is_negative, is_positive
from riskmodels.catalog.d_dimer_age_adjusted import cut_off

# One D-dimer unit is half a fibrinogen-equivalent unit.
FEU_PER_DDU = 2


def d_dimers(case: Case) -> list[Reading]:
    tests = case.results.by_test if "d_dimer" in case.results.measures else ()
    return [reading for series in tests if series[0].measure == "d_dimer" for reading in series]


def feu_per_unit(reading: Reading) -> int:
    return FEU_PER_DDU if reading.is_a("d_dimer_ddu") else 1


def limit_of(case: Case, reading: Reading) -> float:
    return reading.upper_limit or case.limits.d_dimer_over / feu_per_unit(reading)


def level_of(case: Case, reading: Reading) -> Literal["normal", "under_age_limit", "high", "unreadable"]:
    amount, limit = reading.amount, limit_of(case, reading)
    if amount is None:
        return "high" if is_positive(reading) else "normal" if is_negative(reading) else "unreadable"
    if amount.high <= limit:
        return "high" if is_positive(reading) and not amount.may_reach(limit) else "normal"
    age = case.age
    # In proportion, so that it holds in either unit. It never exceeds the published cut-off.
    adjusted = min(limit / cut_off(0), 1 / feu_per_unit(reading)) * cut_off(age[0] if age else 0)
    return "high" if amount.may_reach(adjusted) or reading.critical else "under_age_limit"
