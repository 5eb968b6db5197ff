"""A CodeableConcept → what it means to us."""

import re
from functools import lru_cache, partial

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.facts import Meaning
from mappers.memory import Memory, size_as_json
from mappers.names import measure_by_name
from mappers.terminology import NOTHING, Terminology
from mappers.units import MEASURES
from mappers.visit_kinds import Class, Classed, classify

NO_MEANING = Meaning()
PAST = re.compile(r"\b(history|hx|h/o|s/p|prior|previous|old|resolved)\b", re.IGNORECASE)
# A code such as "history of other circulatory disease" says less than its text.
VAGUE = frozenset({
    "harmless", "minor", "surgery", "valve_disease", "valve_surgery_status", "prosthetic_valve_unspecified",
    "aortic_stenosis", "aortic_disease", "heritable_aortopathy", "congenital_heart_disease", "cardiac_device",
    "cardiomyopathy", "arrhythmia_history", "pulmonary_hypertension", "cancer_history", "vte_history", "transplant",
    "bleeding", "bleeding_lesion", "liver_disease", "tissue_valve", "serious_injury", "cardiac_thrombus",
})  # fmt: skip
# "CP, no SOB" denies only the last. A label that opens with a denial, or ends in a bare one, is qualified as a whole.
LATER_DENIAL = re.compile(r"(?<=[ ,;.(])(no|not|denies|denied|denying|without|w/o)\b ?\w[^,;.]*", re.IGNORECASE)
# Urine and spinal fluid have results of the same names.
ALSO_OUTSIDE_BLOOD = frozenset(
    {"red_cell_count", "blood_neutrophils", "blood_lymphocytes", "minor_white_cells", "total_protein", "phosphate"}
)
# HL7 v2 table 0074, often sent with no system.
REPORT_SECTIONS = {"rad": "imaging", "lab": "laboratory"}


def label_of(concept: fhir.Concept) -> str:
    return concept.text.strip() or next((coding.display for coding in concept.coding if coding.display), "")


def remarks_in(notes: tuple[fhir.Note, ...] | fhir.Note, *coded: fhir.Concept | None) -> tuple[str, ...]:
    if not (notes or any(coded)):
        return ()
    texts = (note.text.strip() for note in (notes if isinstance(notes, tuple) else (notes,)))
    return tuple(filter(None, (*texts, *(label_of(concept) for concept in coded if concept))))


def notes_and_reasons(work: fhir.DrugUse | fhir.Procedure) -> tuple[str, ...]:
    """With why it was stopped, held or not done."""
    return remarks_in(work.note, *fhir.each(work.status_reason))


def codes_in(status: fhir.Concepts | str) -> set[str]:
    """A status or flag in lower case, however it is written."""
    if not status:
        return set()
    if isinstance(status, str):
        return {status.lower()}
    concepts = status if isinstance(status, tuple) else (status,)
    if len(concepts) == 1 and len(codings := concepts[0].coding) == 1 and codings[0].code:  # as nearly all are
        return {codings[0].code.lower()}
    codes = {coding.code.lower() for concept in concepts for coding in concept.coding if coding.code}
    return codes or {label_of(concept).lower() for concept in concepts} - {""}


class Meanings:
    """What one terminology makes of each code, drug and piece of work."""

    def __init__(self, terminology: Terminology) -> None:
        self.of_code = Memory(partial(_meaning, terminology, procedure=False), size_of)
        self.of_procedure = Memory(partial(_meaning, terminology, procedure=True), size_of)
        self.of_drug = Memory(partial(_drug_meaning, terminology), _size_of_all)
        self.of_class: Memory[tuple[Class, fhir.Concepts], Classed] = Memory(
            lambda said: classify(terminology, *said), size_as_json
        )
        # By its code, then its categories.
        self.of_work = Memory(partial(_work_meaning, terminology), _size_of_all)


meanings_in = lru_cache(16)(Meanings)


def size_of(concept: fhir.Concept) -> int:
    return len(concept.text) + sum(len(c.system) + len(c.code) + len(c.display) + 50 for c in concept.coding) + 50


def _size_of_all(concepts: tuple[fhir.Concept, ...]) -> int:
    return sum(map(size_of, concepts))


def _meaning(terminology: Terminology, concept: fhir.Concept, procedure: bool) -> Meaning:
    label = label_of(concept)
    codings = [(terminology.system(coding.system), coding) for coding in concept.coding if coding.code]
    coded = [terminology.code(coding.system, coding.code, procedure) for _, coding in codings]
    concepts = NOTHING.union(*coded)
    named = terminology.label_parts(label)
    has_loinc = any(system == "loinc" for system, _ in codings)
    if has_loinc or len(named) > 1:
        named = tuple((text, found - ALSO_OUTSIDE_BLOOD) for text, found in named)
    words = terminology.procedures if procedure else terminology.hints
    qualified = "qualified" in words.find(label)[1]
    # A part that we do not know may say more than the rest: "Anxiety, CAD s/p stent".
    partly_named = not concepts and not all(found for _, found in named)
    hinted, ruled_out = words.find(LATER_DENIAL.sub("", label))
    is_named = bool(label)
    label = label or (f"code {codings[0][1].code}" if codings else "")
    parts, asides = list(named), []
    if concepts:
        # The text can say more than the code, unless it qualifies itself: "Pneumonia, history of".
        recognized = [part for part in named if part[1] and concept.text and not qualified and not PAST.search(label)]
        parts = [(label, concepts), *recognized]
        asides = [text for text, found in named if not found] if recognized else []
    # ICD often says more than the SNOMED CT code beside it: diabetes, but with ketoacidosis.
    parts += [(label, found) for (system, _), found in zip(codings, coded, strict=True) if system in ("icd10", "icd9")]
    if not parts and (codings or not label):
        parts = [(label, NOTHING)]
    concepts = concepts.union(*(found for _, found in parts))
    # A catheterization's code does not say whether a stent went in.
    says_little = partly_named or concepts <= VAGUE or "cardiac_test" in concepts
    return Meaning(
        label=label,
        is_named=is_named,
        concepts=concepts,
        parts=tuple(dict.fromkeys(parts)),
        codes=tuple(f"{system}|{coding.code}" for system, coding in codings),
        display=codings[0][1].display if codings else "",
        measure=_measure(NOTHING if partly_named else concepts, label, has_loinc=has_loinc),
        asides=tuple(asides),
        hints=hinted - concepts if says_little and "qualified" not in ruled_out else NOTHING,
    )


def _measure(concepts: frozenset[str], label: str, *, has_loinc: bool) -> str:
    if not concepts:
        return measure_by_name(label, has_loinc=has_loinc)
    # A palpated pulse misses beats in AF, so like a name it can only block.
    return min(concepts & MEASURES.keys(), default="heart_rate" if "peripheral_pulse" in concepts else "")


def _drug_meaning(terminology: Terminology, descriptions: tuple[fhir.Concept, ...]) -> Meaning:
    concepts: set[str] = set()
    for description in descriptions:
        names = " | ".join([description.text, *(coding.display for coding in description.coding)])
        named, ruled_out = terminology.drugs.find(names)
        concepts |= named.union(*(terminology.code(c.system, c.code) for c in description.coding)) - ruled_out
    codings = [coding for description in descriptions for coding in description.coding if coding.code]
    return Meaning(
        label=next(filter(None, map(label_of, descriptions)), ""),
        concepts=frozenset(concepts),
        codes=tuple(f"{terminology.system(coding.system)}|{coding.code}" for coding in codings),
        display=codings[0].display if codings else "",
    )


def _work_meaning(terminology: Terminology, named: tuple[fhir.Concept, ...]) -> Meaning:
    """What is ordered or reported, with the kind of work that its category or its name shows it to be."""
    code, categories = named[0], named[1:]
    meaning = _meaning(terminology, code, procedure=True)
    kinds = {REPORT_SECTIONS[section] for section in codes_in(categories) & REPORT_SECTIONS.keys()}
    kinds = kinds.union(*(_meaning(terminology, category, procedure=True).concepts for category in categories))
    return replace(meaning, concepts=meaning.concepts | kinds | terminology.order_words(label_of(code)))
