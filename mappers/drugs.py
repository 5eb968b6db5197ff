"""Medication statements, requests and administrations → drugs and doses."""

from math import inf
from typing import Literal

from mappers import resources as fhir
from mappers.context import Context, codes_in, label_of, start_of
from mappers.facts import Dose, Drug, Meaning

STATUSES: dict[str, Literal["taken", "stopped", "completed"]] = {
    "": "taken",
    "active": "taken",
    "stopped": "stopped",
    "completed": "completed",
}
NOT_ORDERED = frozenset({"proposal", "option"})


class Drugs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._medications = {medication.id: medication for medication in context.records.of(fhir.Medication)}
        self._identities: dict[object, tuple[Meaning, bool]] = {}

    def read_statement(self, statement: fhir.MedicationStatement) -> Drug | None:
        context = self._context
        if not context.counts(statement) or statement.taken == "n":
            return None
        meaning, identified = self._identify(statement)
        period = statement.effective_period or fhir.Period()
        return Drug(
            **context.stamp(statement, statement.effective_date_time or period.start, statement.date_asserted),
            meaning=meaning,
            identified=identified,
            status=STATUSES.get(statement.status.lower(), "unknown"),
            ordered=False,
            end=context.end(statement, period.end),
        )

    def read_request(self, request: fhir.MedicationRequest) -> Drug | None:
        context = self._context
        status = request.status.lower()
        if not context.counts(request) or request.do_not_perform or status == "draft" or request.intent in NOT_ORDERED:
            return None
        meaning, identified = self._identify(request)
        valid = request.dispense_request.validity_period if request.dispense_request else None
        return Drug(
            **context.stamp(request, "", request.authored_on),
            meaning=meaning,
            identified=identified,
            status=STATUSES.get(status, "unknown"),
            # Epic and Oracle Health list what the patient takes at home as reported or planned requests.
            ordered=not (request.reported_boolean or request.reported_reference or request.intent == "plan"),
            for_home=bool(codes_in(request.category) & {"community", "discharge"}),
            intravenous=self._intravenous(request.dosage_instruction[0]) if request.dosage_instruction else None,
            end=context.end(request, valid.end if valid else ""),
        )

    def read_dose(self, dose: fhir.MedicationAdministration) -> Dose | None:
        context = self._context
        if not context.counts(dose):
            return None
        meaning, identified = self._identify(dose)
        stamp = context.stamp(dose, dose.effective_date_time or start_of(dose.effective_period))
        end = context.end(dose, dose.effective_period.end if dose.effective_period else "")
        return Dose(
            **stamp,
            meaning=meaning,
            identified=identified,
            intravenous=self._intravenous(dose.dosage) if dose.dosage else None,
            in_progress=dose.status.lower() == "in-progress",
            end=stamp["until"] if end == inf else end,
        )

    def _intravenous(self, dosage: fhir.Dosage) -> bool | None:
        route = self._context.meaning(dosage.route).concepts
        return True if "intravenous" in route else False if "other_route" in route else None

    def _identify(self, use: fhir.DrugUse) -> tuple[Meaning, bool]:
        key = (use.medication_codeable_concept, use.medication_reference, use.contained)
        if key not in self._identities:
            self._identities[key] = self._meaning(self._descriptions(*key))
        return self._identities[key]

    def _descriptions(
        self,
        concept: fhir.Concept | None,
        reference: fhir.Reference | None,
        contained: tuple[fhir.Contained, ...],
        depth: int = 0,
    ) -> list[fhir.Concept]:
        """Everything that names the drug: inline, contained, by reference, and the ingredients of a mixture."""
        found = [concept] if concept else []
        if reference is None:
            return found
        medication = next((inner for inner in contained if f"#{inner.id}" == reference.reference), None)
        if drug := medication or self._medications.get(self._context.id_in(reference)):
            found += fhir.each(drug.code or ())
            if not any(map(label_of, found)) and isinstance(drug.identifier, tuple):  # MIMIC keeps the name here
                found += [fhir.Concept(text=i.value) for i in reversed(drug.identifier) if i.value[:3].isalpha()]
            for item in drug.ingredient if depth < 2 else ():
                found += self._descriptions(item.item_codeable_concept, item.item_reference, contained, depth + 1)
        return [*found, fhir.Concept(text=reference.display)]

    def _meaning(self, descriptions: list[fhir.Concept]) -> tuple[Meaning, bool]:
        terminology = self._context.terminology
        concepts: set[str] = set()
        for description in descriptions:
            names = " | ".join([description.text, *(coding.display for coding in description.coding)])
            named, ruled_out = terminology.drugs.find(names)
            concepts |= named.union(*(terminology.code(c.system, c.code) for c in description.coding)) - ruled_out
        label = next(filter(None, map(label_of, descriptions)), "")
        return Meaning(label, frozenset(concepts)), bool(label or concepts)
