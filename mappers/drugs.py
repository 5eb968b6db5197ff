"""Medication statements, requests and administrations → drugs and doses."""

import re
from math import inf
from typing import Literal

from mappers import resources as fhir
from mappers.context import NOT_ORDERED, Context, start_of
from mappers.facts import Dose, Drug, Meaning
from mappers.meanings import codes_in, drug_meaning, label_of

STATUSES: dict[str, Literal["taken", "held", "stopped", "completed"]] = {
    "": "taken",
    "active": "taken",
    "on-hold": "held",
    "intended": "held",
    "stopped": "stopped",
    "not-taken": "stopped",
    "completed": "completed",
}
PER_TIME = re.compile(r"/\s*(h|hr|hour|min|minute)\b", re.IGNORECASE)


def _frequencies(dosage: fhir.Dosage) -> set[str]:
    """Its timing, and the parts of directions such as "5 mg, Intravenous, Once"."""
    timed = label_of(dosage.timing.code) if dosage.timing and dosage.timing.code else ""
    return {part.strip() for part in (timed.lower(), *dosage.text.lower().split(","))}


def _runs_on(dosage: fhir.Dosage, frequencies: set[str]) -> bool:
    """Epic writes a drip as a dose for each hour, timed "Continuous". So it does a patch, which is not intravenous."""
    units = (part.dose_quantity.unit or part.dose_quantity.code for part in dosage.dose_and_rate if part.dose_quantity)
    return bool(frequencies & {"continuous", "titrated"}) or any(map(PER_TIME.search, units))


def _has_rate(dosage: fhir.Dosage) -> bool:
    return any(part.rate_quantity or part.rate_ratio or part.rate_range for part in dosage.dose_and_rate)


class Drugs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._medications = {medication.id: medication for medication in context.records.of(fhir.Medication)}
        self._identities: dict[object, Meaning] = {}

    def read_statement(self, statement: fhir.MedicationStatement) -> Drug | None:
        context = self._context
        if not context.counts(statement):
            return None
        meaning = self._identify(statement)
        period = statement.effective_period or fhir.Period()
        return Drug(
            **context.stamp(statement, statement.effective_date_time or period.start, statement.date_asserted),
            meaning=meaning,
            status="stopped" if statement.taken == "n" else STATUSES.get(statement.status.lower(), "unknown"),
            ordered=False,
            end=context.end(statement, period.end),
        )

    def read_request(self, request: fhir.MedicationRequest) -> Drug | None:
        context = self._context
        status = request.status.lower()
        if not context.counts(request) or request.do_not_perform or status == "draft" or request.intent in NOT_ORDERED:
            return None
        meaning = self._identify(request)
        dosage = request.dosage_instruction[0] if request.dosage_instruction else fhir.Dosage()
        valid = request.dispense_request.validity_period if request.dispense_request else None
        intravenous, frequencies = self._intravenous(dosage, meaning), _frequencies(dosage)
        runs_on = bool(intravenous) and _runs_on(dosage, frequencies)
        return Drug(
            **context.stamp(request, "", request.authored_on),
            meaning=meaning,
            status=STATUSES.get(status, "unknown"),
            # Epic and Oracle Health list what the patient takes at home as reported or planned requests.
            ordered=not (request.reported_boolean or request.reported_reference or request.intent == "plan"),
            for_home=bool(codes_in(request.category) & {"community", "discharge"}),
            intravenous=intravenous,
            infused="infusion" in meaning.concepts or _has_rate(dosage) or runs_on,
            once="once" in frequencies,
            as_needed=bool(dosage.as_needed_boolean or dosage.as_needed_codeable_concept),
            end=context.end(request, valid.end if valid else ""),
        )

    def read_dose(self, dose: fhir.MedicationAdministration) -> Dose | None:
        context = self._context
        if not context.counts(dose):
            return None
        meaning = self._identify(dose)
        stamp = context.stamp(dose, dose.effective_date_time or start_of(dose.effective_period))
        end = context.end(dose, dose.effective_period.end if dose.effective_period else "")
        status = dose.status.lower()
        # A drip that is paused, or of which nobody can say, has not been stopped.
        may_run = status in ("on-hold", "unknown") and "infusion" in meaning.concepts and end == inf
        return Dose(
            **stamp,
            meaning=meaning,
            intravenous=self._intravenous(dose.dosage or fhir.Dosage(), meaning),
            in_progress=status == "in-progress" or may_run,
            end=stamp["until"] if end == inf else end,
        )

    def _intravenous(self, dosage: fhir.Dosage, drug: Meaning) -> bool | None:
        """By its route, else by its directions ("40 mg, Intravenous") or its name ("furosemide oral tablet")."""
        route = self._context.meaning(dosage.route).concepts
        route = route or self._context.worded(dosage.text).concepts | drug.concepts
        return True if "intravenous" in route else False if "other_route" in route else None

    def _identify(self, use: fhir.DrugUse) -> Meaning:
        key = (use.medication_codeable_concept, use.medication_reference, use.contained)
        if key not in self._identities:
            self._identities[key] = drug_meaning(self._context.terminology, tuple(self._descriptions(*key)))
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
