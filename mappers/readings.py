"""One Observation → its readings: its own value and those of its components."""

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import Context, start_of
from mappers.facts import UNDATED, Damage, Reading, Stamp
from mappers.meanings import codes_in
from mappers.parts import how_taken, read_part, systolic
from mappers.times import NO_TIME
from mappers.units import MEASURES
from mappers.values import (
    charted_unit,
    quote,
    read_amount,
)

PANEL = "blood_pressure_panel"


def clinical_time(observation: fhir.Observation) -> str:
    exact = observation.effective_date_time or observation.effective_instant or start_of(observation.effective_period)
    timing = observation.effective_timing
    return exact or max(filter(None, timing.event if timing else ()), default="")


def salvage_observation(context: Context, observation: fhir.Observation, lost: frozenset[str]) -> fhir.Observation:
    """A damaged value is an unreadable value, not a missing one. Any other loss is damage."""
    meaning = context.meaning(observation.code)
    values = ("value", "component") if PANEL in meaning.concepts else ("value",)
    if not all(name.startswith(values) for name in lost):
        stamp = context.stamp(observation, clinical_time(observation), observation.issued)
        # An old vital sign matters to no gate, but any other old result might. A percentage may be an ejection
        # fraction.
        is_vital = "vital-signs" in codes_in(observation.category) and charted_unit(observation) != "%"
        harmless = "code" not in lost or (is_vital and bool(observation.value_quantity or observation.component))
        context.damage.add(Damage(**stamp, meaning=meaning, kind="Observation", classified=harmless))
    if any(name.startswith(values) for name in lost) and not quote(observation):
        return replace(observation, value_string="a malformed value")
    return observation


def read_observation(context: Context, observation: fhir.Observation) -> list[Reading]:
    issued = (context.times[observation.issued] or NO_TIME)[0]
    clinical = observation.effective_date_time or clinical_time(observation)
    if issued == UNDATED:
        stamp = context.stamp_unrecorded(observation, clinical)
    else:
        stamp = context.stamp(observation, clinical, observation.issued)
    whole = _read(context, observation, observation, stamp, issued)
    if not observation.component and PANEL not in whole.meaning.concepts:
        return [whole]
    readings = [_read(context, observation, part, stamp, issued) for part in observation.component]
    if PANEL in whole.meaning.concepts and not any(reading.measure == "systolic_bp" for reading in readings):
        quoted = whole.quoted or " and ".join(filter(None, (reading.quoted for reading in readings)))
        amount = read_amount(systolic(observation), MEASURES["systolic_bp"])
        taken = how_taken(observation, whole.meaning)
        whole = replace(whole, measure="systolic_bp", by_name=False, amount=amount, quoted=quoted, taken=taken)
    return [whole, *readings]


def _read(
    context: Context, observation: fhir.Observation, part: fhir.Component, stamp: Stamp, issued: float
) -> Reading:
    reading = context.blanks.fill(observation, part, stamp, issued)
    if reading is None:
        reading = replace(read_part(context.meanings, context.sex, observation, part), **stamp, issued=issued)
    if observation.based_on:
        return replace(reading, orders=context.sources_in("ServiceRequest", observation.based_on))
    return reading
