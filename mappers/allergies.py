"""AllergyIntolerance resources → allergies."""

from mappers import resources as fhir
from mappers.context import VOID, Context
from mappers.facts import Allergy
from mappers.meanings import codes_in
from mappers.records import Supply

NO_DRUG_CATEGORIES = frozenset({"food", "environment"})


def read_allergies(context: Context) -> list[Allergy] | None:
    """None unless the whole list arrived. One that is marked as resolved is kept, since few are ever tested again."""
    if context.records.supply("AllergyIntolerance") is not Supply.RECEIVED:
        return None
    entries = context.records.of(fhir.AllergyIntolerance)
    standing = (entry for entry in entries if context.counts(entry) and not codes_in(entry.verification_status) & VOID)
    return [allergy for entry in standing for allergy in _read(context, entry)]


def _read(context: Context, entry: fhir.AllergyIntolerance) -> list[Allergy]:
    """One for each substance that it names."""
    named = [entry.code, *(reaction.substance for reaction in entry.reaction)]
    categories = {entry.category} if isinstance(entry.category, str) else set(entry.category)
    return [
        Allergy(
            source=f"AllergyIntolerance/{entry.id}",
            meaning=context.meanings.of_drug[substance,],
            may_be_a_drug=not categories or not categories <= NO_DRUG_CATEGORIES,
        )
        for substance in list(filter(None, named)) or [fhir.Concept()]
    ]
