"""What a chart says beside what we interpret: other types and forms, reactions, and the margins of a visit."""

import re
from collections.abc import Iterator

from mappers import resources as fhir
from mappers.answers import pathway_of
from mappers.context import VOID, Context, source_of
from mappers.facts import Aside, Meaning
from mappers.meanings import NO_MEANING, codes_in, label_of
from mappers.times import NO_TIME
from mappers.unread import KINDS, Skimmed
from mappers.visit_kinds import is_open

OVER = VOID | {"revoked", "inactive", "superseded"}
NOT_YET_THERE = frozenset({"planned", "reserved"})
# A room can have any name, so only these are known not to be the emergency department's.
UPSTAIRS = re.compile(r"\b([a-z]{0,2}icu|ccu|intensive care|coronary care|step.?down|cath lab)\b", re.IGNORECASE)


RESUSCITATION = re.compile(r"resus|trauma|critical", re.IGNORECASE)
# The first of five levels of triage. The second is usual for chest pain.
IMMEDIATE = re.compile(r"^(?:[a-z]+\W+){0,3}(?:1|i)\b(?!\s*[-–]\s*\d)|(?<!non.)\bimmediate\b|resus", re.IGNORECASE)
# Vendors put all manner of filing in extensions, so only a sentence counts, or one of these.
NOT_FILING = re.compile(r"accident|collision|assault|overdos|suicid|involuntar|custody|danger to", re.IGNORECASE)
WORDS_IN_A_SENTENCE = 7


def read_asides(context: Context, patient: fhir.Patient) -> list[Aside]:
    records = context.records
    entries = (each for each in records.unread if each.status not in OVER)
    return [
        *(_of_other_type(context, each) for each in entries if context.is_patient(fhir.Reference(each.subject))),
        *(aside for form in records.of(fhir.QuestionnaireResponse) for aside in _in_other_form(context, form)),
        *(aside for allergy in records.of(fhir.AllergyIntolerance) for aside in _reactions(context, allergy)),
        *(
            aside
            for visit in filter(is_open, records.of(fhir.Encounter))
            for aside in _of_visit(context, visit, patient)
        ),
    ]


def _of_other_type(context: Context, entry: Skimmed) -> Aside:
    time, until = context.times[entry.date] or NO_TIME
    words = ". ".join(text.rstrip(".") for text in entry.texts)
    drugs = context.terminology.drugs.find(words)[0]
    meaning = Meaning(label=words, concepts=drugs, hints=context.terminology.hints.find(words)[0])
    source = f"{entry.kind}/{entry.id}"
    return Aside(
        source=source, meaning=meaning, time=time, until=until, charted=until, kind=entry.kind, name=KINDS[entry.kind]
    )


def _in_other_form(context: Context, form: fhir.QuestionnaireResponse) -> Iterator[Aside]:
    if pathway_of(form) or not context.counts(form) or not context.times[form.authored]:
        return
    for item in fhir.every_item(form.item):
        for said in filter(None, map(_said, item.answer)):
            name = item.text or f"question {item.link_id}"
            stamp = context.stamp(form, form.authored)
            yield Aside(**stamp, meaning=Meaning(label=said), kind="QuestionnaireResponse", name=name)


def _said(answer: fhir.ItemAnswer) -> str:
    if answer.value_boolean is not None:
        return "yes" if answer.value_boolean else "no"
    if coding := answer.value_coding:
        return coding.display or f"code {coding.code}"
    return answer.value_string or ""


def _reactions(context: Context, allergy: fhir.AllergyIntolerance) -> Iterator[Aside]:
    """Only a reaction's own time counts, since triage records every old allergy anew."""
    times = (allergy.onset_date_time, allergy.last_occurrence, *(reaction.onset for reaction in allergy.reaction))
    time, until = max((context.times[text] or NO_TIME for text in times), default=NO_TIME)
    # To refute an allergy clears the substance, but the reaction still happened.
    is_mistaken = codes_in(allergy.verification_status) & {"entered-in-error"}
    if (time, until) != NO_TIME and context.counts(allergy) and not is_mistaken:
        signs = (sign for reaction in allergy.reaction for sign in fhir.each(reaction.manifestation))
        words = ", ".join(map(label_of, filter(None, (allergy.code, *signs))))
        meaning = Meaning(label=words) if words else NO_MEANING
        yield Aside(
            source=source_of(allergy),
            meaning=meaning,
            time=time,
            until=until,
            charted=until,
            kind="AllergyIntolerance",
            name="allergic reaction",
        )


def _of_visit(context: Context, visit: fhir.Encounter, patient: fhir.Patient) -> Iterator[Aside]:
    """Only of an open visit. Where a finished one's patient went is hindsight, which must not flatter a validation."""
    found = list(_destinations(visit))
    if visit.priority and IMMEDIATE.search(level := label_of(visit.priority) or " ".join(codes_in(visit.priority))):
        found.append(("triage level", level))
    for text in _words_in(visit.extension):
        if NOT_FILING.search(text) or len(text.split()) >= WORDS_IN_A_SENTENCE:
            found.append(("noted on the visit", text))
    found += [("noted on the patient", text) for text in _words_in(patient.extension) if NOT_FILING.search(text)]
    for name, words in found if context.counts(visit) else ():
        stamp = context.stamp(visit, "")
        stamp["encounter"] = visit.id
        stamp["time"], stamp["until"] = context.encounter_starts[visit.id]
        stamp["charted"] = max(stamp["charted"], stamp["until"])
        yield Aside(**stamp, meaning=Meaning(label=words), kind="Encounter", name=name)


def _destinations(visit: fhir.Encounter) -> Iterator[tuple[str, str]]:
    has_moved = any(entry.status.lower() == "completed" for entry in fhir.each(visit.location))
    for entry in fhir.each(visit.location):
        status, place = entry.status.lower(), entry.location.display if entry.location else ""
        is_escalated = UPSTAIRS.search(place) or (has_moved and RESUSCITATION.search(place))
        if status in NOT_YET_THERE:
            yield "bed planned", place
        elif status != "completed" and is_escalated:
            yield "moved to", place
    if plan := visit.hospitalization:
        if (coded := plan.discharge_disposition) and (said := label_of(coded) or " ".join(codes_in(coded))):
            yield "disposition", said
        if plan.destination:
            yield "destination", plan.destination.display


def _words_in(extensions: tuple[fhir.WordedExtension, ...]) -> Iterator[str]:
    """Oracle Health sends a name beside its value, as in "Accident Related Visit" and "No"."""
    for extension in extensions:
        if not any(_value_of(part).lower() in ("no", "none", "false") for part in extension.extension):
            yield _value_of(extension)
            yield from _words_in(extension.extension)


def _value_of(extension: fhir.WordedExtension) -> str:
    coded = extension.value_codeable_concept
    return label_of(coded) if coded else extension.value_string
