"""Modifier extensions. One may change what its entry means, as "specimen invalid" does, and we know none."""

from collections.abc import Callable, Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.facts import Reading
from mappers.units import MEASURES

_extensions = attrgetter("modifier_extension")
PARTS: dict[type, Callable[[Any], Iterable[fhir.Component | fhir.Dosage | fhir.Item]]] = {
    fhir.Observation: attrgetter("component"),
    fhir.MedicationRequest: attrgetter("dosage_instruction"),
    fhir.MedicationStatement: lambda statement: fhir.each(statement.dosage),
    fhir.MedicationAdministration: lambda dose: fhir.each(dose.dosage or ()),
    fhir.QuestionnaireResponse: lambda response: fhir.every_item(response.item),
}


def has_modifier(resource: fhir.Resource | fhir.Observation) -> bool:
    if resource.modifier_extension:
        return True
    parts = PARTS.get(type(resource))
    return parts is not None and any(map(_extensions, parts(resource)))


def unknown_modifier(resource: fhir.Resource | fhir.Observation, harmless: Collection[str]) -> str | None:
    """The URL of the first on the entry or its parts, less those that the site has judged harmless."""
    parts = PARTS[type(resource)](resource) if type(resource) in PARTS else ()
    extensions = chain(resource.modifier_extension, *map(_extensions, parts))
    return next((extension.url for extension in extensions if extension.url not in harmless), None)


def only_blocking(reading: Reading) -> Reading:
    """As if only its name said what it measures: it fills no score, supersedes nothing and is no baseline."""
    concepts = reading.meaning.concepts.difference(MEASURES)
    return replace(reading, by_name=True, final=False, meaning=replace(reading.meaning, concepts=concepts))
