"""FHIR reads and searches within one record. The prefetch and the FHIR server both come through here."""

from collections.abc import Iterator, Mapping
from urllib.parse import parse_qsl, unquote, urlencode

from mappers.records import reference_id
from service.demo.record import Contents, Json

LARGEST_PAGE = 1000


class QueryError(ValueError):
    pass


def run(contents: Contents, base: str, url: str) -> Json | None:
    """The answer to a relative URL; None if it reads something that is not there."""
    path, _, query = url.partition("?")
    kind, _, id = path.partition("/")
    return read(contents, kind, unquote(id)) if id else search(contents, base, kind, dict(parse_qsl(query)))


def read(contents: Contents, kind: str, id: str) -> Json | None:
    return next((resource for resource in reversed(contents.of(kind)) if resource["id"] == id), None)


def search(contents: Contents, base: str, kind: str, parameters: Mapping[str, str]) -> Json:
    """Knows `patient`, `category`, `code`, `_include` and `_count`. As FHIR allows, it ignores any other."""
    start, count = _number(parameters, "_offset", 0), min(_number(parameters, "_count", LARGEST_PAGE), LARGEST_PAGE)
    patient_id = contents.chart.patient_id
    is_ours = reference_id(parameters.get("patient", patient_id)) in (patient_id, reference_id(patient_id))
    found = contents.of(kind) if is_ours else []
    for name, codes_of in (("category", _categories), ("code", lambda resource: _codes(resource.get("code")))):
        if name in parameters:
            wanted = {token.rpartition("|")[2] for token in parameters[name].split(",")}
            found = [resource for resource in found if not wanted.isdisjoint(codes_of(resource))]

    page = found[start : start + count]
    entries: list[object] = [_entry(base, resource, "match") for resource in page]
    if parameters.get("_include") == f"{kind}:medication":
        entries += [_entry(base, medication, "include") for medication in _medications(contents, page)]
    if kind == "Condition" and is_ours and start == 0:
        entries += contents.strays
    results: Json = {"resourceType": "Bundle", "type": "searchset"}
    if page and start + count < len(found):
        following = urlencode({**parameters, "_offset": start + count})
        results["link"] = [{"relation": "next", "url": f"{base}/{kind}?{following}"}]
    return results | {"entry": entries} if entries else results


def _number(parameters: Mapping[str, str], name: str, default: int) -> int:
    text = parameters.get(name, str(default))
    if not (text.isdecimal() and len(text) < 10):
        raise QueryError(f"{name} must be a whole number.")
    return int(text)


def _entry(base: str, resource: Json, mode: str) -> Json:
    full_url = f"{base}/{resource['resourceType']}/{resource['id']}"
    return {"fullUrl": full_url, "resource": resource, "search": {"mode": mode}}


def _codes(concepts: object) -> Iterator[str]:
    match concepts:
        case {"coding": [*codings]}:
            yield from (str(coding.get("code")) for coding in codings if isinstance(coding, dict))
        case [*several]:
            yield from (code for concept in several for code in _codes(concept))


def _categories(resource: Json) -> set[str]:
    """A file is a whole chart, so an Observation that is filed oddly must not slip between the service's searches."""
    categories = set(_codes(resource.get("category")))
    is_other_observation = resource["resourceType"] == "Observation" and "vital-signs" not in categories
    return categories | {"laboratory"} if is_other_observation else categories


def _medications(contents: Contents, uses: list[Json]) -> list[Json]:
    references = (use.get("medicationReference") for use in uses)
    wanted = {reference_id(str(each.get("reference"))) for each in references if isinstance(each, dict)}
    return [medication for medication in contents.of("Medication") if str(medication["id"]) in wanted]
