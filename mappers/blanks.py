"""The short way to read a result that is only a number, as most are.

What its test, unit and range decide is read the long way once, and kept as a blank for each such result to fill in.
"""

from functools import lru_cache, partial
from typing import NamedTuple

from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from mappers import resources as fhir
from mappers.facts import Reading, Stamp
from mappers.meanings import Meanings
from mappers.memory import Memory
from mappers.norms import ends_of, judge
from mappers.parts import read_part
from mappers.units import MEASURES, Measure
from mappers.values import quote_number

# That of the Observation and that of the part, then the quantity's unit, system and code.
Form = tuple[fhir.Test, fhir.Test, str, str, str]


class Blank(NamedTuple):
    reading: Reading
    measure: Measure | None
    unit_shown: str
    ends: tuple[float, float]


class Blanks:
    """For patients of one sex, since a range may be."""

    def __init__(self, meanings: Meanings, sex: str) -> None:
        self._blanks = Memory(partial(_blank, meanings, sex), _size_of)

    def fill(self, observation: fhir.Observation, part: fhir.Component, stamp: Stamp, issued: float) -> Reading | None:
        """None unless it is a final number with nothing beside it."""
        quantity = part.value_quantity
        if quantity is None or type(number := quantity.value) is not float or quantity.comparator:
            return None
        if part.interpretation or part.value_string or part.value_codeable_concept or part.data_absent_reason:
            return None
        if observation.status != "final" or observation.note or observation.body_site or observation.method:
            return None
        form = (observation.test, part.test, quantity.unit, quantity.system, quantity.code)
        reading, measure, unit_shown, ends = self._blanks[form]
        return replace(
            reading,
            source=stamp["source"],
            time=stamp["time"],
            until=stamp["until"],
            zone_doubt=stamp["zone_doubt"],
            charted=stamp["charted"],
            encounter=stamp["encounter"],
            dated_by=stamp["dated_by"],
            issued=issued,
            quoted=quote_number(number, unit_shown),
            amount=measure and measure.amount(number, reading.unit),
            norm=judge(number, "", ends),
        )


blanks_for = lru_cache(48)(Blanks)


def _blank(meanings: Meanings, sex: str, form: Form) -> Blank:
    whole, test, unit, system, code = form
    observation = fhir.Observation(
        status="final", code_json=Raw(encode(whole.code)), category_json=Raw(encode(whole.category))
    )
    quantity = fhir.Quantity(0.0, unit=unit, system=system, code=code)
    part = fhir.Component(
        code_json=Raw(encode(test.code)), range_json=Raw(encode(test.reference_range)), value_quantity=quantity
    )
    reading = read_part(meanings, sex, observation, part)
    return Blank(reading, MEASURES.get(reading.measure), unit or code, ends_of(part, sex, reading.unit))


def _size_of(form: Form) -> int:
    return len(encode(form))
