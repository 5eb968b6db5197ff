"""What a chart says beside what we interpret: other types and forms, reactions, and the margins of a visit."""

from collections.abc import Iterator

from mappers import resources as fhir
from mappers.answers import pathway_of
from mappers.context import VOID, Context, source_of
from mappers.facts import Aside, Meaning
from mappers.meanings import NO_MEANING, codes_in, label_of
from mappers.times import NO_TIME
from mappers.unread import KINDS, Skimmed
from mappers.visit_margins import read_visit_margins

OVER = VOID | {"revoked", "inactive", "superseded"}


def read_asides(context: Context, patient: fhir.Patient) -> list[Aside]:
    records = context.records
    entries = (each for each in records.unread if each.status not in OVER)
    return [
        *(_of_other_type(context, each) for each in entries if context.is_patient(fhir.Reference(each.subject))),
        *(aside for form in records.of(fhir.QuestionnaireResponse) for aside in _in_other_form(context, form)),
        *(aside for allergy in records.of(fhir.AllergyIntolerance) for aside in _reactions(context, allergy)),
        *read_visit_margins(context, patient),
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
