"""A field that we do not decode is never seen. So each one that FHIR defines is decoded, or is listed here."""

from importlib import import_module

import pytest

from mappers.resources import VIEWS

# People, places, filing, and links to entries that speak for themselves.
FILING = """
meta implicitRules language text contained identifier extension category basedOn partOf derivedFrom hasMember focus
instantiates instantiatesCanonical instantiatesUri supportingInfo supportingInformation relevantHistory eventHistory
recorder asserter requester performer performerType resultsInterpreter informationSource insurance specimen device
"""
PASSED_OVER = {
    "Patient": """active name telecom address maritalStatus multipleBirthBoolean multipleBirthInteger photo contact
        communication generalPractitioner managingOrganization""",
    "Encounter": "statusHistory classHistory serviceType episodeOfCare participant appointment length account "
    "serviceProvider",
    # With no date that we read, a diagnosis counts as undated, and as not having ended.
    "Condition": "onsetAge onsetRange abatementAge abatementRange abatementString",
    "Observation": "valueTime valueDateTime valuePeriod",
    "Medication": "status manufacturer form amount batch",
    "MedicationRequest": "priority groupIdentifier courseOfTherapyType substitution priorPrescription detectedIssue",
    "MedicationAdministration": "request",
    # The procedure and the order are themselves judged, by name.
    "Procedure": "performedAge performedRange location bodySite report complicationDetail focalDevice usedReference "
    "usedCode",
    "ServiceRequest": "replaces requisition quantityQuantity quantityRatio quantityRange locationCode "
    "locationReference bodySite patientInstruction",
    "DiagnosticReport": "imagingStudy",
}


@pytest.mark.parametrize("kind", VIEWS)
def test_every_field_is_decoded_or_passed_over_on_purpose(kind):
    model = getattr(import_module(f"fhir.resources.R4B.{kind.lower()}"), kind)
    undecoded = set(model.elements_sequence()) - set(VIEWS[kind].__struct_encode_fields__)
    assert undecoded - set(FILING.split()) == set(PASSED_OVER.get(kind, "").split())
