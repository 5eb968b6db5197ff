"""One Observation → its readings: its own value and those of its components."""

from functools import lru_cache

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import Context, Stamp, start_of
from mappers.facts import UNDATED, Damage, Meaning, Reading
from mappers.meanings import codes_in, label_of, remarks_in
from mappers.names import UNDER_A_MICROSCOPE, is_namesake
from mappers.norms import read_norm
from mappers.terminology import NOTHING, plain
from mappers.times import NO_TIME
from mappers.units import MEASURES
from mappers.values import (
    charted_unit,
    interpreted_in_words,
    is_over_a_bound,
    off_the_scale,
    quote,
    read_amount,
    read_flags,
    read_upper_limit,
    why_absent,
)

LABORATORY = frozenset({"laboratory", "lab"})
WAYS_TAKEN = {
    "left": "left", "lue": "left", "l": "left", "right": "right", "rue": "right", "r": "right",
    "lying": "lying", "supine": "lying", "sitting": "lying", "standing": "standing",
}  # fmt: skip
# Only one that is off the top of its scale is reported as over a bound, so that is high in any unit or none.
TROPONINS = frozenset({"troponin", "troponin_i", "troponin_t"})
PANEL = "blood_pressure_panel"
NOT_YET = frozenset({"pending", "in process", "in progress", "to follow", "sent", "collected"})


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
    if issued == UNDATED:
        stamp = context.stamp_unrecorded(observation, clinical_time(observation))
    else:
        stamp = context.stamp(observation, clinical_time(observation), observation.issued)
    categories = codes_in(observation.category)
    whole = _read(context, observation, observation, stamp, issued, categories)
    if not observation.component and PANEL not in whole.meaning.concepts:
        return [whole]
    readings = [_read(context, observation, part, stamp, issued, categories) for part in observation.component]
    if PANEL in whole.meaning.concepts and not any(reading.measure == "systolic_bp" for reading in readings):
        quoted = whole.quoted or " and ".join(filter(None, (reading.quoted for reading in readings)))
        amount = read_amount(_systolic(observation), MEASURES["systolic_bp"])
        taken = _how_taken(observation, whole.meaning)
        whole = replace(whole, measure="systolic_bp", by_name=False, amount=amount, quoted=quoted, taken=taken)
    return [whole, *readings]


def _how_taken(observation: fhir.Observation, meaning: Meaning) -> frozenset[str]:
    said = (observation.code, observation.body_site, observation.method)
    return _ways_in(" ".join([meaning.label, *(label_of(concept) for concept in said if concept)])[:200])


@lru_cache(64)
def _ways_in(text: str) -> frozenset[str]:
    return frozenset(WAYS_TAKEN[word] for word in plain(text).split() if word in WAYS_TAKEN)


def _systolic(part: fhir.Component) -> fhir.Component:
    return replace(part, value_string=part.value_string.partition("/")[0])  # "128/76"


def _read(
    context: Context,
    observation: fhir.Observation,
    part: fhir.Component,
    stamp: Stamp,
    issued: float,
    categories: set[str],
) -> Reading:
    meaning = context.meaning(part.code)
    name, by_name = meaning.measure, meaning.measure not in meaning.concepts
    quoted, finding = quote(part), None
    status = observation.status.lower()
    final = status not in ("registered", "preliminary") or bool(observation.component)
    if part.value_codeable_concept or part.value_string:
        finding = context.meaning(part.value_codeable_concept or fhir.Concept(text=part.value_string))
        if quoted.lower() in NOT_YET:
            quoted, finding, final = "", None, False
        elif (by_name or name == "temperature") and quoted and is_namesake(name, quoted):
            name = ""
        elif name == "systolic_bp":
            part = _systolic(part)
    if by_name and name == "white_cells" and UNDER_A_MICROSCOPE.search(quoted):  # in urine
        name = ""
    measure = MEASURES.get(name)
    if not measure and "imaging" in categories and finding:
        meaning = replace(meaning, concepts=meaning.concepts | {"imaging"})
    if name == "d_dimer" and "ddu" in f"{quoted} {charted_unit(part)} {meaning.label}".lower():
        meaning = replace(meaning, concepts=meaning.concepts | {"d_dimer_ddu"})
    amount = read_amount(part, measure) if measure and quoted else None
    high, critical = read_flags(part) if part.interpretation else (False, False)
    remarks = remarks_in(observation.note) if observation.note and part is observation else ()
    if part.interpretation:
        remarks += interpreted_in_words(part)
    if part.data_absent_reason:
        remarks += why_absent(part)
        high = high or off_the_scale(part) == "positive-infinity"
    return Reading(
        **stamp,
        meaning=meaning,
        measure=name,
        by_name=by_name,
        amount=amount,
        finding=finding,
        quoted=quoted,
        unit=charted_unit(part),
        upper_limit=read_upper_limit(part, measure, context.sex) if measure and part.reference_range else None,
        flagged_high=high or (amount is None and name in TROPONINS and is_over_a_bound(quoted)),
        critical=critical,
        laboratory=measure.laboratory if measure else status == "registered" or not LABORATORY.isdisjoint(categories),
        final=final,
        issued=issued,
        orders=context.sources_in("ServiceRequest", observation.based_on) if observation.based_on else (),
        remarks=remarks,
        is_score=not measure and ("survey" in categories or "score" in f"{meaning.label} {quoted}".lower()),
        norm=read_norm(part, context.sex),
        site=label_of(observation.body_site) if observation.body_site else "",
        taken=_how_taken(observation, meaning) if name == "systolic_bp" else NOTHING,
    )
