"""What an Observation's own value, or one of its components, says."""

from functools import lru_cache

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.facts import Meaning, Reading
from mappers.meanings import NO_MEANING, Meanings, codes_in, label_of, remarks_in
from mappers.names import UNDER_A_MICROSCOPE, is_namesake
from mappers.norms import read_norm
from mappers.terminology import NOTHING, plain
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
NOT_YET = frozenset({"pending", "in process", "in progress", "to follow", "sent", "collected"})


def how_taken(observation: fhir.Observation, meaning: Meaning) -> frozenset[str]:
    said = (observation.code, observation.body_site, observation.method)
    return _ways_in(" ".join([meaning.label, *(label_of(concept) for concept in said if concept)])[:200])


@lru_cache(64)
def _ways_in(text: str) -> frozenset[str]:
    return frozenset(WAYS_TAKEN[word] for word in plain(text).split() if word in WAYS_TAKEN)


def systolic(part: fhir.Component) -> fhir.Component:
    return replace(part, value_string=part.value_string.partition("/")[0])  # "128/76"


def read_part(meanings: Meanings, sex: str, observation: fhir.Observation, part: fhir.Component) -> Reading:
    """What it says, without whose it is or when."""
    meaning = meanings.of_code[part.code] if part.code else NO_MEANING
    categories = codes_in(observation.category)
    name, by_name = meaning.measure, meaning.measure not in meaning.concepts
    quoted, finding = quote(part), None
    status = observation.status.lower()
    final = status not in ("registered", "preliminary") or bool(observation.component)
    if part.value_codeable_concept or part.value_string:
        finding = meanings.of_code[part.value_codeable_concept or fhir.Concept(text=part.value_string)]
        if quoted.lower() in NOT_YET:
            quoted, finding, final = "", None, False
        elif (by_name or name == "temperature") and quoted and is_namesake(name, quoted):
            name = ""
        elif name == "systolic_bp":
            part = systolic(part)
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
        source="",
        meaning=meaning,
        measure=name,
        by_name=by_name,
        amount=amount,
        finding=finding,
        quoted=quoted,
        unit=charted_unit(part),
        upper_limit=read_upper_limit(part, measure, sex) if measure and part.reference_range else None,
        flagged_high=high or (amount is None and name in TROPONINS and is_over_a_bound(quoted)),
        critical=critical,
        laboratory=measure.laboratory if measure else status == "registered" or not LABORATORY.isdisjoint(categories),
        final=final,
        remarks=remarks,
        is_score=not measure and ("survey" in categories or "score" in f"{meaning.label} {quoted}".lower()),
        norm=read_norm(part, sex),
        site=label_of(observation.body_site) if observation.body_site else "",
        taken=how_taken(observation, meaning) if name == "systolic_bp" else NOTHING,
    )
