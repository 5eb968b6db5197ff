"""What a chart says outside the entries that we interpret: other types and forms, reactions, and beds."""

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


def read_asides(context: Context) -> list[Aside]:
    records = context.records
    entries = (each for each in records.unread if each.status not in OVER)
    return [
        *(_of_other_type(context, each) for each in entries if context.is_patient(fhir.Reference(each.subject))),
        *(aside for form in records.of(fhir.QuestionnaireResponse) for aside in _in_other_form(context, form)),
        *(aside for allergy in records.of(fhir.AllergyIntolerance) for aside in _reactions(context, allergy)),
        *(aside for visit in filter(is_open, records.of(fhir.Encounter)) for aside in _destinations(context, visit)),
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


def _destinations(context: Context, visit: fhir.Encounter) -> Iterator[Aside]:
    """Where the patient is to go. That of a finished visit is hindsight, which must not flatter a validation."""
    places = [(entry.status.lower(), entry.location.display if entry.location else "") for entry in visit.location]
    found = [("bed planned", place) for status, place in places if status in NOT_YET_THERE]
    found += [("moved to", place) for status, place in places if status in ("active", "") and UPSTAIRS.search(place)]
    if plan := visit.hospitalization:
        if disposition := plan.discharge_disposition:
            found.append(("disposition", label_of(disposition) or " ".join(codes_in(disposition))))
        if plan.destination:
            found.append(("destination", plan.destination.display))
    for name, place in found if context.counts(visit) else ():
        stamp = context.stamp(visit, "")
        stamp["encounter"] = visit.id
        stamp["time"], stamp["until"] = context.encounter_starts[visit.id]
        stamp["charted"] = max(stamp["charted"], stamp["until"])
        yield Aside(**stamp, meaning=Meaning(label=place), kind="Encounter", name=name)
