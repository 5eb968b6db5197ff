"""Each pathway's Questionnaire, so that an EHR's own forms can ask what we ask."""

import json
from typing import Any

from mappers.answers import QUESTIONNAIRE_PREFIX
from pathways import PATHWAYS
from riskmodels.inputs import Input

ITEM_TYPES = {"boolean": "boolean", "integer": "integer", "number": "decimal", "category": "choice"}
FHIR_EXTENSION = "http://hl7.org/fhir/StructureDefinition/"


def choice_system(item: Input) -> str:
    return f"urn:cardiac-cds:choice:{item.name}"


def questionnaire(pathway_id: str) -> dict[str, Any]:
    from fhir.resources.R4B.questionnaire import Questionnaire  # slow to import, and no hook needs it

    pathway = PATHWAYS[pathway_id]
    resource = Questionnaire.model_validate(
        {
            "id": f"cardiac-cds-{pathway.id}",
            "url": QUESTIONNAIRE_PREFIX + pathway.id,
            "name": "CardiacCds" + pathway.id.title().replace("-", ""),
            "title": pathway.title,
            "status": "active",
            "subjectType": ["Patient"],
            "description": "For a clinician. Answer what the chart lacks or has wrong; a blank stays unknown.",
            "item": [_item(item) for item in pathway.inputs.values()],
        }
    )
    document: dict[str, Any] = json.loads(resource.model_dump_json())
    return document


def _item(item: Input) -> dict[str, Any]:
    unit = f" ({item.unit})" if item.unit else ""
    question: dict[str, Any] = {
        "linkId": item.name,
        "text": f"{item.label}{unit}: {item.definition}",
        "type": ITEM_TYPES[item.kind],
    }
    if item.choices:
        codings = [
            {"system": choice_system(item), "code": code, "display": label} for code, label in item.choices.items()
        ]
        question["answerOption"] = [{"valueCoding": coding} for coding in codings]
    if item.allowed:
        key = "valueInteger" if item.kind == "integer" else "valueDecimal"
        limits = {"minValue": item.allowed.low, "maxValue": item.allowed.high}
        question["extension"] = [{"url": FHIR_EXTENSION + name, key: limit} for name, limit in limits.items()]
    return question
