"""Observations → readings. They are most of a chart, so each is indexed at once but read only when asked for."""

from collections.abc import Iterable

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import NO_MEANING, Context, codes_in, start_of
from mappers.facts import UNDATED, Damage, Meaning, Reading
from mappers.terminology import plain
from mappers.units import MEASURE_BY_NAME, MEASURES
from mappers.values import charted_unit, quote, read_amount, read_flags, read_upper_limit

LABORATORY = frozenset({"laboratory", "lab"})


def _clinical_time(observation: fhir.Observation) -> str:
    return observation.effective_date_time or observation.effective_instant or start_of(observation.effective_period)


class Observations:
    def __init__(self, context: Context, observations: Iterable[fhir.Observation]) -> None:
        self._context = context
        self._index: list[tuple[float, str, fhir.Observation]] = []
        self._read: dict[int, list[Reading]] = {}
        self._by_concept: dict[str, list[tuple[float, fhir.Observation]]] | None = None
        for observation in observations:
            if context.counts(observation):
                encounter = context.encounter_of(observation)
                until = context.when(observation, _clinical_time(observation) or observation.issued)[1]
                if until == UNDATED and encounter in context.encounter_starts:
                    until = context.encounter_starts[encounter][1]
                self._index.append((until, encounter, observation))

    def since(self, start: float, encounters: frozenset[str] = frozenset()) -> list[Reading]:
        """The readings from then on, and those that refer to one of these encounters, oldest first."""
        return self._readings(o for until, encounter, o in self._index if until >= start or encounter in encounters)

    def history(self, concept: str, start: float) -> list[Reading]:
        """One concept's readings from then on, oldest first."""
        if self._by_concept is None:
            self._by_concept = self._index_concepts()
        found = self._readings(o for until, o in self._by_concept.get(concept, ()) if until >= start)
        return [reading for reading in found if reading.is_a(concept)]

    def newest_time(self) -> float:
        """A result counts once it is issued, which may be days after it was drawn."""
        texts = (
            text for _, _, observation in self._index for text in (_clinical_time(observation), observation.issued)
        )
        return max((self._context.when_if_readable(text)[0] for text in texts), default=UNDATED)

    def _index_concepts(self) -> dict[str, list[tuple[float, fhir.Observation]]]:
        by_code: dict[fhir.Concept | None, list[tuple[float, fhir.Observation]]] = {}
        for until, _, observation in self._index:
            by_code.setdefault(observation.code, []).append((until, observation))
            for component in observation.component:
                by_code.setdefault(component.code, []).append((until, observation))
        by_concept: dict[str, list[tuple[float, fhir.Observation]]] = {}
        for code, observations in by_code.items():
            for concept in self._context.meaning(code).concepts:
                by_concept.setdefault(concept, []).extend(observations)
        return by_concept

    def _readings(self, observations: Iterable[fhir.Observation]) -> list[Reading]:
        # One resource can come under two prefetch keys.
        readings: dict[Reading, None] = {}
        for observation in observations:
            if (read := self._read.get(id(observation))) is None:
                read = self._read[id(observation)] = _read(self._context, observation)
            readings.update(dict.fromkeys(read))
        return sorted(readings, key=lambda reading: reading.time)


def salvage_observation(context: Context, observation: fhir.Observation, lost: frozenset[str]) -> fhir.Observation:
    """A damaged value is an unreadable value, not a missing one. Any other loss is damage."""
    meaning = context.meaning(observation.code)
    values = ("value", "component") if "blood_pressure_panel" in meaning.concepts else ("value",)
    if not all(name.startswith(values) for name in lost):
        stamp = context.stamp(observation, _clinical_time(observation), observation.issued)
        some_result = "code" in lost and not LABORATORY.isdisjoint(codes_in(observation.category))
        context.damage.add(Damage(**stamp, meaning=meaning, kind="Observation", classified=not some_result))
    if any(name.startswith(values) for name in lost) and not quote(observation):
        return replace(observation, value_string="a malformed value")
    return observation


def _measure(meaning: Meaning, *, laboratory: bool) -> tuple[str, bool]:
    """What it measures, and whether only its name says so."""
    if measures := meaning.concepts & MEASURES.keys():
        return min(measures), False
    if "blood_pressure_panel" in meaning.concepts:
        return "systolic_bp", False
    name = plain(meaning.label)
    if "troponin" in name:
        return "troponin", True
    # A LOINC code that we do not list is some other test, such as the same analyte in urine.
    if laboratory and name in MEASURE_BY_NAME and not any(code.startswith("loinc|") for code in meaning.codes):
        return MEASURE_BY_NAME[name], True
    return "", False


def _read(context: Context, observation: fhir.Observation) -> list[Reading]:
    issued = context.when_if_readable(observation.issued)[0]
    stamp = context.stamp(observation, _clinical_time(observation), observation.issued if issued != UNDATED else "")
    in_laboratory = not LABORATORY.isdisjoint(codes_in(observation.category))
    orders = context.orders_in(observation.based_on)
    readings = []
    for part in (observation, *observation.component):
        meaning = context.meaning(part.code)
        quoted = quote(part)
        name, by_name = _measure(meaning, laboratory=in_laboratory or not observation.category)
        if "blood_pressure_panel" in meaning.concepts and (observation.component or not quoted):
            name = ""
        elif "blood_pressure_panel" in meaning.concepts:  # "128/76"
            part = replace(part, value_string=part.value_string.partition("/")[0])
        measure = MEASURES.get(name)
        high, critical = read_flags(part)
        readings.append(
            Reading(
                **stamp,
                meaning=meaning,
                measure=name,
                by_name=by_name,
                amount=read_amount(part, measure) if measure and quoted else None,
                finding=_finding(context, part) if meaning is not NO_MEANING else None,
                quoted=quoted,
                unit=charted_unit(part),
                upper_limit=read_upper_limit(part, measure) if measure else None,
                flagged_high=high,
                critical=critical,
                laboratory=measure.laboratory if measure else in_laboratory,
                final=observation.status.lower() not in ("registered", "preliminary") or bool(observation.component),
                issued=issued,
                orders=orders,
            )
        )
    return readings


def _finding(context: Context, part: fhir.Component) -> Meaning | None:
    if part.value_codeable_concept:
        return context.meaning(part.value_codeable_concept)
    return context.worded(part.value_string) if part.value_string.strip() else None
