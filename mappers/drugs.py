"""Medication statements, requests and administrations → drugs and doses."""

from collections.abc import Sequence
from math import inf
from operator import attrgetter
from typing import Literal, TypedDict

from mappers import directions
from mappers import resources as fhir
from mappers.context import NOT_ORDERED, Context, start_of
from mappers.facts import UNDATED, Dose, Drug, Meaning
from mappers.meanings import codes_in, label_of, notes_and_reasons

STATUSES: dict[str, Literal["taken", "held", "stopped", "completed"]] = {
    "": "taken",
    "active": "taken",
    "on-hold": "held",
    "intended": "held",
    "stopped": "stopped",
    "not-taken": "stopped",
    "completed": "completed",
}
Names = tuple[fhir.Concept, ...]
NO_DIRECTIONS = (fhir.Dosage(),)
INFUSE_OVER_TIME = "/StructureDefinition/infuse-over-time"  # Oracle Health's extension
# The usual doses against venous thrombosis (J Thromb Thrombolysis 2016;41:81, table 3). Fondaparinux takes
# 2.5 mg and enoxaparin 20 to 40; what lies between is fondaparinux as treatment. The other heparins go by units.
PROPHYLACTIC_HEPARIN = ((0, 2.5, "mg"), (20, 40, "mg"), (0, 5000, "units"))
PROPHYLACTIC_RIVAROXABAN = ((0, 10, "mg"),)  # for AF it is 15 or 20 mg


def _is_prophylactic(drug: Meaning, names: Names, dosages: Sequence[fhir.Dosage]) -> bool:
    """A dose that is not stated is taken to be a full one."""
    if drug.concepts.isdisjoint(("lmwh", "rivaroxaban")):
        return False
    ranges = PROPHYLACTIC_HEPARIN if "lmwh" in drug.concepts else PROPHYLACTIC_RIVAROXABAN
    sizes = [directions.dose_size(dosage, list(map(label_of, names))) for dosage in dosages]
    return all(size and any(low <= size[0] <= high and size[1] == unit for low, high, unit in ranges) for size in sizes)


def is_draft(request: fhir.MedicationRequest) -> bool:
    return request.status.lower() == "draft" or request.intent in NOT_ORDERED


def _bounds(dosage: fhir.Dosage) -> fhir.Period:
    repeat = dosage.timing.repeat if dosage.timing else None
    return (repeat and repeat.bounds_period) or fhir.Period()


class Given(TypedDict):
    intravenous: bool | None
    infused: bool
    once: bool
    as_needed: bool


class Remarks(TypedDict, total=False):
    remarks: tuple[str, ...]
    remarked: float


class Drugs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._medications = {medication.id: medication for medication in context.records.of(fhir.Medication)}
        self._given: dict[object, Given] = {}
        self._identities: dict[object, tuple[Meaning, Names]] = {}

    def read_statement(self, statement: fhir.MedicationStatement) -> Drug | None:
        context = self._context
        if not context.counts(statement):
            return None
        meaning, names = self._identify(statement)
        dosages = fhir.each(statement.dosage) or NO_DIRECTIONS
        begins, end = self._course(statement, dosages)
        period = statement.effective_period or fhir.Period()
        return Drug(
            **context.stamp(statement, statement.effective_date_time or period.start, statement.date_asserted),
            meaning=meaning,
            status="stopped" if statement.taken == "n" else STATUSES.get(statement.status.lower(), "unknown"),
            ordered=False,
            prophylactic=_is_prophylactic(meaning, names, dosages),
            doubtful=self._is_modified(statement),
            **self._remarks(statement, *(dosage.text for dosage in dosages if directions.tells_of_more(dosage))),
            begins=begins,
            end=min(end, context.end(statement, period.end)),
        )

    def read_request(self, request: fhir.MedicationRequest) -> Drug | None:
        context = self._context
        status = request.status.lower()
        if not context.counts(request) or request.do_not_perform:
            return None
        meaning, names = self._identify(request)
        dosages = request.dosage_instruction or NO_DIRECTIONS
        valid = request.dispense_request.validity_period if request.dispense_request else None
        given = self._how_given(meaning, dosages)
        begins, end = self._course(request, dosages)
        return Drug(
            **context.stamp(request, "", request.authored_on or _bounds(dosages[0]).start),
            meaning=meaning,
            status=STATUSES.get(status, "unknown"),
            # Epic and Oracle Health list what the patient takes at home as reported or planned requests.
            ordered=not (request.reported_boolean or request.reported_reference or request.intent == "plan"),
            for_home=bool(codes_in(request.category) & {"community", "discharge"}),
            **given,
            prophylactic=_is_prophylactic(meaning, names, dosages),
            doubtful=self._is_modified(request),
            **self._remarks(request),
            indications=context.indications(request),
            expires=context.end(request, valid.end if valid else ""),
            begins=begins,
            end=end,
        )

    def read_dose(self, dose: fhir.MedicationAdministration) -> Dose | None:
        context = self._context
        if not context.counts(dose):
            return None
        meaning = self.meaning_of(dose)
        stamp = context.stamp_unrecorded(dose, dose.effective_date_time or start_of(dose.effective_period))
        end = context.end(dose, dose.effective_period.end if dose.effective_period else "")
        lasts = [directions.seconds(e.value_quantity) for e in dose.extension if e.url.endswith(INFUSE_OVER_TIME)]
        status = dose.status.lower()
        if end == inf and lasts and lasts[0] and stamp["until"] != UNDATED:
            end = stamp["until"] + lasts[0]
        # A drip that is paused, or of which nobody can say, has not been stopped.
        may_run = status in ("on-hold", "unknown") and "infusion" in meaning.concepts and end == inf
        return Dose(
            **stamp,
            meaning=meaning,
            intravenous=self._intravenous(dose.dosage or fhir.Dosage(), meaning),
            remarks=notes_and_reasons(dose),
            indications=context.indications(dose),
            in_progress=status == "in-progress" or may_run or (None in lasts and end == inf),
            end=stamp["until"] if end == inf else end,
        )

    def meaning_of(self, use: fhir.DrugUse) -> Meaning:
        return self._identify(use)[0]

    def _remarks(self, use: fhir.DrugUse, *said: str) -> Remarks:
        if not (use.note or use.status_reason or said):
            return {}
        context = self._context
        times = [when[0] for note in fhir.each(use.note) if note.time and (when := context.times[note.time])]
        remarks = notes_and_reasons(use) + said
        return {"remarks": remarks, "remarked": max(times, default=context.last_updated(use))}

    def _course(self, use: fhir.DrugUse, dosages: Sequence[fhir.Dosage]) -> tuple[float, float]:
        """From the start of its first step to the end of its last."""
        if not any(map(attrgetter("timing"), dosages)):
            return UNDATED, inf
        steps = list(map(_bounds, dosages))
        context = self._context
        return min(context.when(use, step.start)[0] for step in steps), max(
            context.end(use, step.end) for step in steps
        )

    def _how_given(self, drug: Meaning, dosages: tuple[fhir.Dosage, ...]) -> Given:
        """A prescription is renewed for years in the same words."""
        if (given := self._given.get((drug.concepts, dosages))) is None:
            routes = {self._intravenous(dosage, drug) for dosage in dosages}
            given = self._given[drug.concepts, dosages] = Given(
                intravenous=True if True in routes else None if None in routes else False,
                infused=any(self._is_infused(dosage, drug) for dosage in dosages),
                once=all("once" in directions.frequencies(dosage) for dosage in dosages),
                as_needed=all(map(directions.is_as_needed, dosages)),
            )
        return given

    def _is_modified(self, use: fhir.DrugUse) -> bool:
        context = self._context
        medication = self._medications.get(context.id_in(use.medication_reference)) if self._medications else None
        return context.is_modified(use) or (medication is not None and context.is_modified(medication))

    def _is_infused(self, dosage: fhir.Dosage, drug: Meaning) -> bool:
        runs_on = bool(self._intravenous(dosage, drug)) and directions.runs_on(dosage)
        looks_it = "infusion" in drug.concepts or directions.has_rate(dosage) or runs_on
        return looks_it and not directions.is_push(dosage)

    def _intravenous(self, dosage: fhir.Dosage, drug: Meaning) -> bool | None:
        """By its route, else by its directions ("40 mg, Intravenous") or its name ("furosemide oral tablet")."""
        route = self._context.meaning(dosage.route).concepts
        route = route or self._context.worded(dosage.text).concepts | drug.concepts
        return True if "intravenous" in route else False if "other_route" in route else None

    def _identify(self, use: fhir.DrugUse) -> tuple[Meaning, Names]:
        """What it is, and all its names, any of which may give its strength."""
        key = (use.medication_codeable_concept, use.medication_reference, use.contained)
        if (found := self._identities.get(key)) is None:
            descriptions = tuple(self._descriptions(*key))
            found = self._identities[key] = self._context.meanings.of_drug[descriptions], descriptions
        return found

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
