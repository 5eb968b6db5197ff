"""Views of the FHIR R4 fields that we read. They also take the STU3 shapes that some EHRs label R4."""

from collections.abc import Iterator
from typing import Any, TypeVar, final, get_args

from msgspec import Raw, Struct, field
from msgspec.json import decode
from msgspec.structs import force_setattr

from mappers.memory import Memory


class View(Struct, frozen=True, rename="camel", gc=False):
    pass


ViewT = TypeVar("ViewT", bound=View)


class Coding(View, frozen=True):
    system: str = ""
    code: str = ""
    display: str = ""


class Concept(View, frozen=True, cache_hash=True):
    coding: tuple[Coding, ...] = ()
    text: str = ""


Concepts = tuple[Concept, ...] | Concept


def each(views: tuple[ViewT, ...] | ViewT) -> tuple[ViewT, ...]:
    """A field that is a list in one version of FHIR, and one value in another."""
    return views if isinstance(views, tuple) else (views,)


class Identifier(View, frozen=True):
    value: str = ""


class Reference(View, frozen=True):
    reference: str = ""
    type: str = ""
    identifier: Identifier | None = None
    display: str = ""


class Period(View, frozen=True):
    start: str = ""
    end: str = ""


class Quantity(View, frozen=True):
    value: float | str | None = None
    comparator: str = ""
    unit: str = ""
    system: str = ""
    code: str = ""


class Extension(View, frozen=True):
    url: str = ""
    value_string: str = ""
    value_boolean: bool | None = None
    value_quantity: Quantity | None = None


class WordedExtension(View, frozen=True):
    value_string: str = ""
    value_codeable_concept: Concept | None = None
    extension: "tuple[WordedExtension, ...]" = ()


class Range(View, frozen=True):
    low: Quantity | None = None
    high: Quantity | None = None
    type: Concept | None = None
    applies_to: Concepts = ()
    text: str = ""


class Ratio(View, frozen=True):
    numerator: Quantity | None = None
    denominator: Quantity | None = None


class Repeat(View, frozen=True):
    count: float = 1
    bounds_period: Period | None = None
    duration: float | None = None
    duration_unit: str = ""


class Timing(View, frozen=True):
    event: tuple[str | None, ...] = ()
    repeat: Repeat | None = None
    code: Concept | None = None


class Note(View, frozen=True):
    text: str = ""
    time: str = ""


class Meta(View, frozen=True):
    last_updated: str = ""


class Resource(View, frozen=True, tag_field="resourceType", tag=True):
    id: str = ""
    modifier_extension: tuple[Extension, ...] = ()


class Clinical(Resource, frozen=True):
    meta: Meta | None = None
    status: str = ""
    subject: Reference | None = None
    encounter: Reference | None = None
    context: Reference | None = None


class PatientLink(View, frozen=True):
    type: str = ""
    other: Reference | None = None


class Patient(Resource, frozen=True):
    extension: tuple[WordedExtension, ...] = ()
    identifier: tuple[Identifier, ...] = ()
    gender: str = ""
    birth_date: str = ""
    deceased_boolean: bool = False
    deceased_date_time: str = ""
    link: tuple[PatientLink, ...] = ()


class Ingredient(View, frozen=True):
    item_codeable_concept: Concept | None = None
    item_reference: Reference | None = None


class Medication(Resource, frozen=True):
    code: Concept | None = None
    identifier: tuple[Identifier, ...] = ()
    ingredient: tuple[Ingredient, ...] = ()


class Contained(View, frozen=True):
    resource_type: str = ""
    id: str = ""
    code: Concepts = ()
    identifier: tuple[Identifier, ...] | Identifier = ()
    ingredient: tuple[Ingredient, ...] = ()


class EncounterClass(View, frozen=True):
    system: str = ""
    code: str = ""
    display: str = ""
    coding: tuple[Coding, ...] = ()


class EncounterDiagnosis(View, frozen=True):
    condition: Reference | None = None


class EncounterLocation(View, frozen=True):
    location: Reference | None = None
    status: str = ""


class Hospitalization(View, frozen=True):
    destination: Reference | None = None
    discharge_disposition: Concept | None = None


class Encounter(Clinical, frozen=True):
    class_: EncounterClass | tuple[EncounterClass, ...] | str = field(default=(), name="class")
    type: Concepts = ()
    identifier: tuple[Identifier, ...] = ()
    period: Period | None = None
    part_of: Reference | None = None
    reason_code: Concepts = ()
    reason: Concepts = ()
    reason_reference: tuple[Reference, ...] = ()
    diagnosis: tuple[EncounterDiagnosis, ...] = ()
    extension: tuple[WordedExtension, ...] = ()
    priority: Concept | None = None
    location: tuple[EncounterLocation, ...] | EncounterLocation = ()
    hospitalization: Hospitalization | None = None
    contained: tuple[Contained, ...] = ()


class Stage(View, frozen=True):
    summary: Concept | None = None


class ConditionEvidence(View, frozen=True):
    code: Concepts = ()


class Condition(Clinical, frozen=True):
    code: Concept | None = None
    clinical_status: Concept | str = ""
    verification_status: Concept | str = ""
    onset_date_time: str = ""
    onset_period: Period | None = None
    abatement_date_time: str = ""
    abatement_period: Period | None = None
    recorded_date: str = ""
    asserted_date: str = ""
    onset_string: str = ""
    severity: Concept | None = None
    body_site: Concepts = ()
    stage: tuple[Stage, ...] | Stage = ()
    evidence: tuple[ConditionEvidence, ...] = ()
    note: tuple[Note, ...] | Note = ()


class Unread(View, frozen=True):
    """A kind of value that we cannot read, and must not take for no value."""


class Test(Struct, frozen=True, eq=False, array_like=True, gc=False):
    """What every result of one test repeats. They share one of these, which is compared by identity."""

    code: Concept | None = None
    reference_range: tuple[Range, ...] = ()
    category: Concepts = ()


_TESTS: Memory[bytes, Test] = Memory(lambda fields: decode(b"[%b]" % fields, type=Test), len)


class Component(View, frozen=True):
    """Its test is two thirds of it, so that is left as JSON, and decoded only if it has not been seen before."""

    modifier_extension: tuple[Extension, ...] = ()
    code_json: Raw = field(default=Raw(b"null"), name="code")
    value_quantity: Quantity | None = None
    value_codeable_concept: Concept | None = None
    value_string: str = ""
    value_integer: int | None = None
    value_boolean: bool | None = None
    value_range: Range | None = None
    value_ratio: Unread | None = None
    value_sampled_data: Unread | None = None
    data_absent_reason: Concept | None = None
    interpretation: Concepts = ()
    range_json: Raw = field(default=Raw(b"[]"), name="referenceRange")
    test: Test = field(default=Test(), name="")  # no member of the JSON

    def __post_init__(self) -> None:
        force_setattr(self, "test", _TESTS[b",".join((self.code_json, self.range_json))])

    @property
    def code(self) -> Concept | None:
        return self.test.code

    @property
    def reference_range(self) -> tuple[Range, ...]:
        return self.test.reference_range


@final
class Observation(Component, frozen=True, tag_field="resourceType", tag=True):
    id: str = ""
    meta: Meta | None = None
    status: str = ""
    subject: Reference | None = None
    encounter: Reference | None = None
    context: Reference | None = None
    category_json: Raw = field(default=Raw(b"[]"), name="category")
    effective_date_time: str = ""
    effective_instant: str = ""
    effective_timing: Timing | None = None
    effective_period: Period | None = None
    issued: str = ""
    based_on: tuple[Reference, ...] = ()
    body_site: Concept | None = None
    method: Concept | None = None
    note: tuple[Note, ...] | Note = ()
    component: tuple[Component, ...] = ()

    def __post_init__(self) -> None:
        force_setattr(self, "test", _TESTS[b",".join((self.code_json, self.range_json, self.category_json))])

    @property
    def category(self) -> Concepts:
        return self.test.category


class DoseAndRate(View, frozen=True):
    dose_quantity: Quantity | None = None
    rate_quantity: Quantity | None = None
    rate_ratio: Ratio | None = None
    rate_range: Unread | None = None


class Dosage(View, frozen=True):
    modifier_extension: tuple[Extension, ...] = ()
    text: str = ""
    timing: Timing | None = None
    as_needed_boolean: bool = False
    as_needed_codeable_concept: Unread | None = None
    route: Concept | None = None
    method: Concept | None = None
    note: tuple[Note, ...] | Note = ()
    dose_and_rate: tuple[DoseAndRate, ...] = ()


class DrugUse(Clinical, frozen=True):
    medication_codeable_concept: Concept | None = None
    medication_reference: Reference | None = None
    contained: tuple[Contained, ...] = ()
    effective_date_time: str = ""
    effective_period: Period | None = None
    reason_code: Concepts = ()
    reason_reference: tuple[Reference, ...] = ()
    status_reason: Concepts = ()
    note: tuple[Note, ...] | Note = ()


class MedicationStatement(DrugUse, frozen=True):
    date_asserted: str = ""
    taken: str = ""
    dosage: tuple[Dosage, ...] | Dosage = ()


class DispenseRequest(View, frozen=True):
    validity_period: Period | None = None


class MedicationRequest(DrugUse, frozen=True):
    intent: str = ""
    category: Concepts = ()
    do_not_perform: bool = False
    reported_boolean: bool = False
    reported_reference: Reference | None = None
    authored_on: str = ""
    dosage_instruction: tuple[Dosage, ...] = ()
    dispense_request: DispenseRequest | None = None


class MedicationAdministration(DrugUse, frozen=True):
    extension: tuple[Extension, ...] = ()
    dosage: Dosage | None = None


class Reaction(View, frozen=True):
    manifestation: Concepts = ()
    onset: str = ""
    substance: Concept | None = None


class AllergyIntolerance(Clinical, frozen=True):
    subject: Reference | None = field(default=None, name="patient")
    code: Concept | None = None
    verification_status: Concept | str = ""
    category: tuple[str, ...] | str = ()
    reaction: tuple[Reaction, ...] = ()
    onset_date_time: str = ""
    last_occurrence: str = ""


class Procedure(Clinical, frozen=True):
    code: Concept | None = None
    performed_date_time: str = ""
    performed_period: Period | None = None
    performed_string: str = ""
    status_reason: Concepts = ()
    reason_code: Concepts = ()
    reason_reference: tuple[Reference, ...] = ()
    outcome: Concept | None = None
    follow_up: Concepts = ()
    complication: Concepts = ()
    note: tuple[Note, ...] | Note = ()
    based_on: tuple[Reference, ...] = ()


class ServiceRequest(Clinical, frozen=True):
    occurrence_date_time: str = ""
    occurrence_period: Period | None = None
    occurrence_timing: Timing | None = None
    as_needed_boolean: bool = False
    as_needed_codeable_concept: Unread | None = None
    based_on: tuple[Reference, ...] = ()
    code: Concept | None = None
    category: Concepts = ()
    intent: str = ""
    priority: str = ""
    do_not_perform: bool = False
    authored_on: str = ""
    reason_code: Concepts = ()
    reason_reference: tuple[Reference, ...] = ()
    order_detail: Concepts = ()
    note: tuple[Note, ...] | Note = ()


class Attachment(View, frozen=True):
    content_type: str = ""
    data: str = ""  # base64
    url: str = ""
    title: str = ""

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()


class Binary(Resource, frozen=True):
    content_type: str = ""
    data: str = ""  # base64


class KeyImage(View, frozen=True):
    comment: str = ""


class DiagnosticReport(Clinical, frozen=True):
    code: Concept | None = None
    category: Concepts = ()
    effective_date_time: str = ""
    effective_period: Period | None = None
    issued: str = ""
    conclusion: str = ""
    conclusion_code: Concepts = ()
    media: tuple[KeyImage, ...] = ()
    presented_form: tuple[Attachment, ...] = ()
    result: tuple[Reference, ...] = ()
    contained: tuple[dict[str, Any], ...] = ()
    based_on: tuple[Reference, ...] = ()


class ItemAnswer(View, frozen=True):
    value_boolean: bool | None = None
    value_integer: int | None = None
    value_decimal: float | None = None
    value_string: str | None = None
    value_coding: Coding | None = None
    item: "tuple[Item, ...]" = ()


class Item(View, frozen=True):
    modifier_extension: tuple[Extension, ...] = ()
    link_id: str = ""
    text: str = ""
    extension: tuple[Extension, ...] = ()
    answer: tuple[ItemAnswer, ...] = ()
    item: "tuple[Item, ...]" = ()


def every_item(items: tuple[Item, ...]) -> Iterator[Item]:
    """However deeply it is nested."""
    waiting = list(items)
    while waiting:
        item = waiting.pop()
        yield item
        waiting += [*item.item, *(inner for answer in item.answer for inner in answer.item)]


class QuestionnaireResponse(Clinical, frozen=True):
    extension: tuple[Extension, ...] = ()
    questionnaire: str | Reference = ""
    authored: str = ""
    author: Reference | None = None
    source: Reference | None = None
    contained: tuple[Contained, ...] = ()
    item: tuple[Item, ...] = ()


class Issue(View, frozen=True):
    severity: str = ""
    code: str = ""
    details: Concept | None = None
    diagnostics: str = ""


@final
class OperationOutcome(Resource, frozen=True):
    issue: tuple[Issue, ...] = ()


AnyResource = (
    Patient
    | Encounter
    | Condition
    | Observation
    | Medication
    | MedicationStatement
    | MedicationRequest
    | MedicationAdministration
    | AllergyIntolerance
    | Procedure
    | ServiceRequest
    | DiagnosticReport
    | QuestionnaireResponse
    | Binary
    | OperationOutcome
)
# The lists that make a chart whole. A Binary is only the text of a report, and allergies bear only on a prescription.
VIEWS: dict[str, type[AnyResource]] = {
    view.__name__: view for view in get_args(AnyResource) if view not in (Binary, AllergyIntolerance)
}
