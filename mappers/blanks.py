"""The short way to read a result that is only a number, as most are, or only the heading of its components.

What its test and unit decide is read the long way once, and kept as a blank for each such result to fill in.
"""

from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from mappers import resources as fhir
from mappers.facts import Reading, Stamp
from mappers.meanings import Meanings
from mappers.memory import Memory, size_as_json
from mappers.norms import ends_of, judge
from mappers.parts import read_part
from mappers.units import MEASURES, Measure
from mappers.values import quote_number

# The Observation's test and the part's own, then the unit, system and code of its quantity, if it has one.
Form = tuple[fhir.Test, fhir.Test] | tuple[fhir.Test, fhir.Test, str, str, str]
_other_values = attrgetter("value_integer", "value_boolean", "value_range", "value_ratio", "value_sampled_data")
NO_OTHER_VALUES = _other_values(fhir.Component())


class Blank(NamedTuple):
    reading: Reading
    measure: Measure | None
    unit_shown: str
    ends: tuple[float, float]


class Blanks:
    """For patients of one sex, since a range may be."""

    def __init__(self, meanings: Meanings, sex: str) -> None:
        self._blanks = Memory(partial(_blank, meanings, sex), size_as_json)

    def fill(self, observation: fhir.Observation, part: fhir.Component, stamp: Stamp, issued: float) -> Reading | None:
        """None if it is not final, or says anything more."""
        if part.interpretation or part.value_string or part.value_codeable_concept or part.data_absent_reason:
            return None
        if observation.status != "final" or observation.note or observation.body_site or observation.method:
            return None
        if (quantity := part.value_quantity) is None:
            if _other_values(part) != NO_OTHER_VALUES:
                return None
            return replace(self._blanks[observation.test, part.test].reading, **stamp, issued=issued)
        if type(number := quantity.value) is not float or quantity.comparator:
            return None
        blank = self._blanks[observation.test, part.test, quantity.unit, quantity.system, quantity.code]
        reading, measure, unit_shown, ends = blank
        # Passed by name, since ** takes three times as long.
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
    whole, own, *units = form
    observation = fhir.Observation(status="final", code_json=_raw(whole.code), category_json=_raw(whole.category))
    quantity = fhir.Quantity(0.0, "", *units) if units else None
    part = fhir.Component(code_json=_raw(own.code), range_json=_raw(own.reference_range), value_quantity=quantity)
    reading = read_part(meanings, sex, observation, part)
    unit_shown = quantity.unit or quantity.code if quantity else ""
    return Blank(reading, MEASURES.get(reading.measure), unit_shown, ends_of(part, sex, reading.unit))


def _raw(view: object) -> Raw:
    return Raw(encode(view))
