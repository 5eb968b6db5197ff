"""What the pathways need → the FHIR queries that fetch it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from urllib.parse import quote

from mappers.facts import DAY
from mappers.terminology import Terminology

PATIENT_TOKEN = "{{context.patientId}}"
PAGE_SIZE = 1000
# With the rest of the URL, this keeps a template within what browsers and proxies pass.
LONGEST_CODE_LIST = 1500
# What is not narrowed by date is filtered here, since servers differ in the search parameters that they offer.
KEYS = {
    "Encounter": "encounters",
    "Condition": "conditions",
    "MedicationStatement": "medicationStatements",
    "MedicationRequest": "medicationRequests",
    "MedicationAdministration": "medicationAdministrations",
    "Procedure": "procedures",
    "ServiceRequest": "serviceRequests",
    "DiagnosticReport": "diagnosticReports",
    "QuestionnaireResponse": "questionnaireResponses",
}
CATEGORY_KEYS = {"vital-signs": "vitalSigns", "laboratory": "laboratoryResults"}


@dataclass(frozen=True)
class Need:
    """A type of resource. Observations are asked for by category or by concept, as Epic demands."""

    kind: str
    category: str = ""
    concepts: frozenset[str] = frozenset()
    look_back: float = inf


@dataclass(frozen=True)
class Query:
    key: str
    kind: str
    template: str
    look_back: float = inf

    def url(self, patient_id: str, now: float | None) -> str:
        """Relative to the server's base. Narrowed by date if we know what time it is."""
        # In a search, a comma would ask for two patients.
        escaped = "".join(f"\\{char}" if char in "\\,$|" and "?" in self.template else char for char in patient_id)
        url = self.template.replace(PATIENT_TOKEN, quote(escaped, safe=""))
        if now is None or self.look_back == inf:
            return url
        # A day more, since the server reads a date in its own zone.
        return f"{url}&date=ge{datetime.fromtimestamp(now - self.look_back - DAY, UTC):%Y-%m-%d}"


def queries_for(needs: Iterable[Need], terminology: Terminology) -> tuple[Query, ...]:
    needs = tuple(needs)
    queries = [Query("patient", "Patient", f"Patient/{PATIENT_TOKEN}")]
    for kind, key in KEYS.items():
        if any(need.kind == kind for need in needs):
            include = f"&_include={kind}:medication" if kind.startswith("Medication") else ""
            queries.append(Query(key, kind, _search(kind, include)))
    for category, key in CATEGORY_KEYS.items():
        if look_backs := [need.look_back for need in needs if need.category == category]:
            queries.append(Query(key, "Observation", _search("Observation", f"&category={category}"), max(look_backs)))
    return (*queries, *_by_code(needs, terminology))


def _search(kind: str, parameters: str) -> str:
    return f"{kind}?patient={PATIENT_TOKEN}{parameters}&_count={PAGE_SIZE}"


def _by_code(needs: tuple[Need, ...], terminology: Terminology) -> Iterator[Query]:
    """Two groups, so that what only this visit needs is not fetched for a year."""
    look_backs: dict[str, float] = {}
    for need in needs:
        for concept in need.concepts:
            look_backs[concept] = max(need.look_back, look_backs.get(concept, 0))
    visit = max((need.look_back for need in needs if need.category), default=0)
    groups = {
        "visitObservations": {concept: back for concept, back in look_backs.items() if back <= visit},
        "pastObservations": {concept: back for concept, back in look_backs.items() if back > visit},
    }
    for key, group in groups.items():
        codes = [quote(code, safe="") for code in terminology.codes_of(frozenset(group))]
        for number, chunk in enumerate(_chunks(codes), start=1):
            template = _search("Observation", f"&code={chunk}")
            yield Query(key if number == 1 else f"{key}{number}", "Observation", template, max(group.values()))


def _chunks(codes: list[str]) -> Iterator[str]:
    chunk = ""
    for code in codes:
        if chunk and len(chunk) + len(code) >= LONGEST_CODE_LIST:
            yield chunk
            chunk = ""
        chunk = f"{chunk},{code}" if chunk else code
    if chunk:
        yield chunk
