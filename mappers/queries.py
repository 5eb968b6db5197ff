"""What the pathways need → the FHIR queries that fetch it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum, auto
from itertools import count
from math import inf
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from mappers.facts import DAY, YEAR
from mappers.terminology import Terminology

PATIENT_TOKEN = "{{context.patientId}}"
PAGE_SIZE = 1000
SMALL_PAGE_SIZE = 100  # the least of the maxima that Oracle Health documents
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
    "AllergyIntolerance": "allergies",
}
SURVEYS, OTHER_OBSERVATIONS, UNDATED_OBSERVATIONS = "surveys", "otherObservations", "undatedObservations"
CATEGORY_KEYS = {"vital-signs": "vitalSigns", "laboratory": "laboratoryResults", "survey": SURVEYS}
OTHER_CATEGORIES = "exam,imaging,procedure,therapy"
DATE_PARAMETERS = {
    "Observation": "date",
    "DiagnosticReport": "date",
    "Procedure": "date",
    "MedicationAdministration": "effective-time",
}
# A search by date finds no entry that lacks one. A dose must have one.
UNDATED_KEYS = {
    "Observation": UNDATED_OBSERVATIONS,
    "DiagnosticReport": "undatedReports",
    "Procedure": "undatedProcedures",
}
# US Core promises no search of drug orders without an intent, and athenahealth refuses one.
EVERY_INTENT = "&intent=proposal,plan,order,original-order,reflex-order,filler-order,instance-order,option"
# US Core lets a server demand a status. Void entries, which we would drop, are left out.
STATUSES = {
    "Encounter": "planned,arrived,triaged,in-progress,onleave,finished,unknown",
    "Observation": "registered,preliminary,final,amended,corrected,unknown",
    "DiagnosticReport": "registered,partial,preliminary,final,amended,corrected,appended,unknown",
    "MedicationRequest": "active,on-hold,completed,stopped,cancelled,draft,unknown",
    "Procedure": "preparation,in-progress,on-hold,stopped,completed,not-done,unknown",
    "ServiceRequest": "draft,active,on-hold,completed,revoked,unknown",
    "QuestionnaireResponse": "completed,amended",
}
# US Core's radiology and cardiology, and HL7's codes for imaging and the ECG.
IMAGING_CATEGORIES = "LP29684-5,LP29708-2,CT,CTH,CUS,EC,IMG,NMR,NMS,OUS,RAD,RUS,RX,VUS,XRC"


@dataclass(frozen=True)
class Need:
    """A type of resource. Observations are asked for by category or by concept, as Epic demands."""

    kind: str
    category: str = ""
    concepts: frozenset[str] = frozenset()
    look_back: float = inf


class Wording(Enum):
    """The ways to put one search. A server that refuses one may take the next."""

    WIDE = auto()  # with a modifier that finds more, and that not every server knows
    USUAL = auto()
    PLAIN = auto()  # in small pages, and with no `_include`
    WITH_STATUS = auto()


class Query(Struct, frozen=True, cache_hash=True):
    key: str
    kind: str
    filters: str = ""
    look_back: float = inf
    wide_filters: str = ""
    # It looks for what the other queries of its type could miss, so a server is free not to offer it.
    optional: bool = False
    # It asks for the entries that have no date.
    undated: bool = False
    # What to ask in its place, should it turn out to be long.
    narrower: tuple["Query", ...] = ()

    @property
    def template(self) -> str:
        """For a prefetch, which cannot name a date."""
        return self._template(PAGE_SIZE, Wording.USUAL)

    @property
    def includes_medications(self) -> bool:
        return self.kind.startswith("Medication")

    @property
    def wordings(self) -> tuple[Wording, ...]:
        wide = (Wording.WIDE,) if self.wide_filters else ()
        with_status = (Wording.WITH_STATUS,) if self.kind in STATUSES and not self.optional else ()
        return (*wide, Wording.USUAL, Wording.PLAIN, *with_status)

    def is_narrowed(self, now: float | None) -> bool:
        return now is not None and self.look_back < inf

    def url(
        self, patient_id: str, now: float | None, page_size: int = PAGE_SIZE, wording: Wording = Wording.USUAL
    ) -> str:
        """Relative to the server's base. Narrowed by date if we know what time it is."""
        # In a search, a comma would ask for two patients.
        escaped = "".join(f"\\{char}" if char in "\\,$|" and self.kind != "Patient" else char for char in patient_id)
        url = self._template(page_size, wording).replace(PATIENT_TOKEN, quote(escaped, safe=""))
        if now is None or not self.is_narrowed(now):
            return url
        # A day more, for entries that have no zone or no time of day. US Core and Oracle Health want a full instant.
        since = datetime.fromtimestamp(now - self.look_back - DAY, UTC)
        return f"{url}&{DATE_PARAMETERS[self.kind]}=ge{since:%Y-%m-%d}T00:00:00Z"

    def _template(self, page_size: int, wording: Wording) -> str:
        if self.kind == "Patient":
            return f"Patient/{PATIENT_TOKEN}"
        filters = self.wide_filters if wording is Wording.WIDE else self.filters
        if wording is Wording.USUAL and self.includes_medications:
            filters += f"&_include={self.kind}:medication"
        if wording is Wording.WITH_STATUS:
            filters += f"&status={STATUSES[self.kind]}"
        if self.undated or wording in (Wording.PLAIN, Wording.WITH_STATUS):
            page_size = min(page_size, SMALL_PAGE_SIZE)
        return f"{self.kind}?patient={PATIENT_TOKEN}{filters}&_count={page_size}"


def queries_for(needs: Iterable[Need], terminology: Terminology) -> tuple[Query, ...]:
    needs = tuple(needs)
    queries = [Query("patient", "Patient")]
    for kind in KEYS:
        if look_backs := [need.look_back for need in needs if need.kind == kind]:
            queries.append(_by_type(kind, max(look_backs) if kind in DATE_PARAMETERS else inf))
    return (*queries, *_by_category(needs), *_by_code(needs, terminology))


def first_queries_for(needs: Iterable[Need], terminology: Terminology) -> tuple[Query, ...]:
    """For the first step of a fetch. Its Observations are a few of those that other keys bring, and get their own."""
    numbers = count(1)
    return tuple(
        replace(query, key=f"firstObservations{next(numbers)}") if query.filters.startswith("&code=") else query
        for query in queries_for(needs, terminology)
    )


def undated_query(kind: str) -> Query | None:
    """What a search of this type misses once it is narrowed by date."""
    if kind not in UNDATED_KEYS:
        return None
    return Query(UNDATED_KEYS[kind], kind, "&date:missing=true", optional=True, undated=True)


def _by_type(kind: str, look_back: float) -> Query:
    if kind == "DiagnosticReport" and look_back > YEAR:
        # Most reports are a laboratory's, and no old one of those is read. An old scan's conclusion is.
        recent = Query("recentReports", kind, look_back=YEAR)
        imaging = Query("imagingReports", kind, f"&category={IMAGING_CATEGORIES}", look_back)
        return Query(KEYS[kind], kind, look_back=look_back, narrower=(recent, imaging))
    return Query(KEYS[kind], kind, EVERY_INTENT if kind == "MedicationRequest" else "", look_back)


def _by_category(needs: tuple[Need, ...]) -> Iterator[Query]:
    look_backs: dict[str, float] = {}
    for category, key in CATEGORY_KEYS.items():
        if wanted := [need.look_back for need in needs if need.category == category]:
            look_backs[category] = max(wanted)
            yield Query(key, "Observation", f"&category={category}", max(wanted))
    if "laboratory" in look_backs:  # A result counts however it is filed.
        yield Query(
            OTHER_OBSERVATIONS,
            "Observation",
            f"&category={OTHER_CATEGORIES}",
            look_backs["laboratory"],
            wide_filters="".join(f"&category:not={category}" for category in look_backs),
            optional=True,
        )


def _by_code(needs: tuple[Need, ...], terminology: Terminology) -> Iterator[Query]:
    """In groups, so that what only this visit needs is not fetched for a year, nor a year's needs for five."""
    look_backs: dict[str, float] = {}
    for need in needs:
        for concept in need.concepts:
            look_backs[concept] = max(need.look_back, look_backs.get(concept, 0))
    visit = min((need.look_back for need in needs if need.category), default=0)
    groups = {
        "visitObservations": {concept: back for concept, back in look_backs.items() if back <= visit},
        "pastObservations": {concept: back for concept, back in look_backs.items() if visit < back <= YEAR},
        "oldObservations": {concept: back for concept, back in look_backs.items() if back > max(visit, YEAR)},
    }
    for key, group in groups.items():
        codes = [quote(code, safe="") for code in terminology.codes_of(frozenset(group))]
        for number, chunk in enumerate(_chunks(codes), start=1):
            yield Query(key if number == 1 else f"{key}{number}", "Observation", f"&code={chunk}", max(group.values()))


def _chunks(codes: list[str]) -> Iterator[str]:
    chunk = ""
    for code in codes:
        if chunk and len(chunk) + len(code) >= LONGEST_CODE_LIST:
            yield chunk
            chunk = ""
        chunk = f"{chunk},{code}" if chunk else code
    if chunk:
        yield chunk
