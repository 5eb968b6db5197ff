"""What is routine: results that are only a little off, and the names of everyday drugs, procedures and values.

These tables list what passes. Whatever they do not place is notable.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import Literal, get_args

import msgspec

from mappers.facts import Reading
from mappers.names import UNDER_A_MICROSCOPE
from mappers.terminology import plain, rows
from mappers.units import MEASURES, spelling
from pathways.limits import DATA

Kind = Literal[
    "drug", "drug_not_by_vein", "mixture", "carrier", "drug_form",
    "procedure", "procedure_word", "line", "line_word",
    "complaint", "complaint_word", "faint", "faint_warning",
    "value", "value_word", "absence", "sign", "wanted", "wanted_word", "entry", "entry_word",
    "pain_entry", "pain_value", "urinalysis", "urinalysis_word", "urine_value",
    "care_entry", "care_value", "symptom", "note", "note_word", "place", "place_word",
    "indication",
]  # fmt: skip
WORD = re.compile(r"[^\W\d_]+")
# A brand in capitals, as in "ondansetron (ZOFRAN) injection".
BRAND = re.compile(r"\((?-i:[A-Z][A-Z -]+)\)")
# Of values with no word in them, these are no date or blank: "2+" and "78/50".
GRADE_OR_PRESSURE = re.compile(r"\+|^\d{2,3}\s*/\s*\d{2,3}$")
SCORE_WORDS = re.compile(r"( (total|score|scale))+$")
SAME_TEST = frozenset({"level", "lvl", "serum", "plasma", "auto", "abs", "absolute", "percent", "relative"})
# Saline over 0.9% treats a low sodium or a swollen brain.
CONCENTRATED = re.compile(r"(?<![\d.,])[1-9]\d*([.,]\d+)?\s*(%|percent)|(meq|mmol)\s*/\s*ml", re.IGNORECASE)
# "x 3", "2 times", or out "for 10 min".
OFTEN_OR_LONG = re.compile(
    r"(?<![a-z])[x×]\s*[2-9](?!\d|\s*s(ec\w*)?\b)|\b[2-9]\s*(x\b|times|faints|syncop)"
    r"|\b(for|lasting|x)\s*([5-9]|\d\d)\s*min",
    re.IGNORECASE,
)
# A time or a date. Any other number in a note may be a count of tablets.
CLOCK_OR_DATE = re.compile(
    r"\b([0-2]?\d:[0-5]\d|\d{1,2}\s*[ap]m|(?<=at )[0-2]\d[0-5]\d|\d{4}-\d\d-\d\d|[0-3]?\d/[0-3]?\d(/\d{2,4})?)\b",
    re.IGNORECASE,
)
SENTENCE = re.compile(r"(?:[^.;\n]|\.(?=\d))+")
DENIAL = re.compile(r"\b(?:no|denies|without)\b", re.IGNORECASE)
MOST_CELLS_IN_A_FIELD = 5
LONGEST_NAME = 300
TIMES = "times"
NO_ADMISSION_CODES = ("01", "30")  # home, and still a patient, in HL7 v2 table 0112
YES, NO = frozenset({"yes", "y", "true", "present"}), frozenset({"no", "n", "false"})
# Other spellings of the units of tests that are no measure.
SAME_UNITS = {
    **{unit: "×109/l" for unit, factor in MEASURES["white_cells"].factors.items() if factor == 1},
    **dict.fromkeys(("10*12/l", "10^12/l", "x10*12/l", "x10^12/l", "x10e12/l", "10e12/l", "/pl"), "×1012/l"),
    **dict.fromkeys(("10*6/ul", "10^6/ul", "x10*6/ul", "x10^6/ul", "x10e6/ul", "m/ul", "mil/ul", "m/mm3"), "×1012/l"),
    **dict.fromkeys(("sec", "secs", "second"), "s"),
    **dict.fromkeys(("1", "ratio", "score", "points"), ""),
    **dict.fromkeys(("iu/l", "units/l", "unit/l"), "u/l"),
    **dict.fromkeys(("mosm/l", "mosmol/kg", "mmol/kg"), "mosm/kg"),
    **dict.fromkeys(("/100wbc", "/100wbcs"), "/100"),
}


@dataclass(frozen=True)
class Tolerance:
    """How far a result may be off and still be routine."""

    test: str  # a concept, the result's name or "LOINC 1968-7"; or several, with semicolons
    least: float = 0
    most: float = inf
    unit: str = TIMES  # "times" its own limit, or a unit
    only: Literal["", "af", "anticoagulated", "no_range"] = ""
    reason: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.least <= self.most:
            raise ValueError(f"the tolerance for {self.test} must have 0 <= least <= most")
        if self.test in MEASURES and self.unit not in (TIMES, MEASURES[self.test].unit):
            raise ValueError(f"the tolerance for {self.test} must be in {MEASURES[self.test].unit}, or in {TIMES}")

    def holds(self, reading: Reading) -> bool | None:
        """None where the reading cannot be compared with it."""
        norm = reading.norm
        if self.unit == TIMES:
            if (self.least, self.most) == (0, inf):
                return True
            if norm.number is None or norm.limit is None:
                return None
            return (
                norm.number <= self.most * norm.limit if norm.side == "high" else norm.number >= self.least * norm.limit
            )
        if self.test in MEASURES:
            amount = reading.amount
            if not reading.measure and norm.number is not None:  # a bare "Glucose", which may be of urine
                amount = MEASURES[self.test].amount(norm.number, reading.unit)
            return None if amount is None else self.least <= amount.low and amount.high <= self.most
        if norm.number is None or _unit(reading.unit) != _unit(self.unit):
            return None
        return self.least <= norm.number <= self.most and (self.most == inf or not reading.quoted.startswith(">"))


TOLERANCES = tuple(msgspec.convert(row, Tolerance, strict=False) for row in rows(DATA / "tolerances.tsv"))
ROUTINE_WORDS = tuple(rows(DATA / "routine.tsv"))


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = {}
        for words in filter(None, map(_words, phrases)):
            self._by_first_word.setdefault(words[0], []).append(words)

    def places(self, words: list[str]) -> set[int]:
        """Those of the words that belong to one of the phrases."""
        return {
            place
            for start, word in enumerate(words)
            for phrase in self._by_first_word.get(word, ())
            if words[start : start + len(phrase)] == phrase
            for place in range(start, start + len(phrase))
        }


class Routine:
    def __init__(self, tolerances: Iterable[Tolerance], words: Mapping[str, Iterable[str]]) -> None:
        """Takes what a site adds to the tables."""
        if unknown := words.keys() - set(get_args(Kind)):
            raise ValueError(f"routine_words: {min(unknown)!r} is not one of {', '.join(get_args(Kind))}")
        self._tolerances: dict[str, list[Tolerance]] = {}
        for tolerance in (*TOLERANCES, *tolerances):
            for test in tolerance.test.split(";"):
                self._tolerances.setdefault(_key(test), []).append(tolerance)
        self._phrases = {
            kind: Phrases([*(row["words"] for row in ROUTINE_WORDS if row["kind"] == kind), *words.get(kind, ())])
            for kind in get_args(Kind)
        }

    def tolerances_for(self, reading: Reading) -> list[Tolerance]:
        meaning = reading.meaning
        # Of "Neutrophils, spinal fluid" we know only the first part.
        concepts = meaning.concepts if all(known for _, known in meaning.parts) else ()
        tests = {_key(test) for test in (reading.measure, reading.label[:LONGEST_NAME], *concepts, *meaning.codes)}
        return [tolerance for test in tests for tolerance in self._tolerances.get(test, ())]

    def is_drug(self, name: str, *, may_be_intravenous: bool) -> bool:
        """Every word must be known, so that "ceftriaxone in saline" does not pass as saline."""
        generic = self._without_brand(name)
        if not may_be_intravenous:
            return self._is_made_of(generic, ("drug", "drug_not_by_vein"), "drug_form") or self.is_mixture(name)
        if not self._is_made_of(generic, ("drug",), "drug_form"):
            return False
        return not (CONCENTRATED.search(generic) and self._mentions(generic, "carrier"))

    def _without_brand(self, name: str) -> str:
        """A brand follows its drug. What follows a fluid in brackets may be a drug that was mixed into it."""
        brand = BRAND.search(name[:LONGEST_NAME])
        if brand is None:
            return name
        drug = name[: brand.start()]
        if self._mentions(drug, "carrier") or self._has_only(drug, "drug_form"):
            return name
        return f"{drug} {name[brand.end() :]}"

    def is_fluid(self, name: str) -> bool:
        return self._is_made_of(name, ("carrier",), "drug_form") and "flush" not in name.lower()

    def is_mixture(self, name: str) -> bool:
        return self._mentions(name, "mixture")

    def drug_words(self, name: str) -> frozenset[str]:
        """What is left of a drug's name without its form and strength."""
        words = _words(self._without_brand(name))
        forms = self._phrases["drug_form"].places(words)
        return frozenset(word for place, word in enumerate(words) if place not in forms)

    def is_procedure(self, name: str) -> bool:
        """Only a line in a small vein is inserted as a routine."""
        is_everyday = self._is_made_of(name, ("procedure",), "procedure_word")
        return is_everyday or self._is_made_of(name, ("line",), "line_word")

    def is_complaint(self, text: str) -> bool:
        """Whether free words say no more than a harmless complaint does, as "CP x 2 days" does not."""
        return self._is_made_of(text, ("complaint",), "complaint_word")

    def is_worrying_faint(self, text: str) -> bool:
        """Words that are harmless beside a chest pain, such as "at the gym" or "again", are not beside a faint."""
        if not self._mentions(text, "faint"):
            return False
        return self._mentions(text, "faint_warning") or bool(OFTEN_OR_LONG.search(text[:LONGEST_NAME]))

    def is_entry(self, name: str) -> bool:
        """Whether its whole name is of a kind that says nothing of how ill the patient is."""
        return self._is_made_of(name, ("entry",), "entry_word")

    def is_note(self, text: str) -> bool:
        """Whether a note on a drug, or a reason for calling something off, is an everyday one."""
        counts = any(map(str.isdigit, CLOCK_OR_DATE.sub("", text[:LONGEST_NAME])))
        return not counts and self._is_made_of(text, ("note", "value"), "note_word")

    def is_indication(self, text: str) -> bool:
        """Whether it is an everyday reason for a test or a dose, or an everyday detail of a diagnosis."""
        return self._has_only(text, "indication", "complaint", "complaint_word")

    def is_place(self, name: str) -> bool:
        """Whether it is home, or a part of the emergency department."""
        return name in NO_ADMISSION_CODES or self._is_made_of(name, ("place",), "place_word")

    def is_wanted(self, name: str) -> bool:
        """Whether it may name something that a well patient has, such as a pulse."""
        return self._mentions(name, "wanted") or _words(name) == ["alert"]

    def is_value(self, name: str, value: str) -> bool:
        """Whether a result in words says that all is well, or says nothing. Most words do only under some names."""
        if self.is_entry(name):
            return True
        said = value.strip().lower()
        if said in YES:
            return self._is_made_of(name, ("wanted",), "wanted_word")
        if said in NO:
            return not self.is_wanted(name)
        if not WORD.search(said):
            return not GRADE_OR_PRESSURE.search(said)
        kinds: list[Kind] = ["value"]
        if not self.is_wanted(name):
            kinds.append("absence")
        if self._has_only(name, "wanted", "wanted_word"):
            kinds.append("sign")
        if self._is_made_of(name, ("pain_entry",), "entry_word"):
            kinds.append("pain_value")
        if self._is_urinalysis(name):
            kinds.append("urine_value")
        if self._is_made_of(name, ("care_entry",), "entry_word"):
            kinds += ["care_value", "sign"]
        return len(value) <= LONGEST_NAME and all(self._is_well(part, kinds) for part in SENTENCE.findall(value))

    def _is_well(self, sentence: str, kinds: Sequence[Kind]) -> bool:
        """As in "Awake, denies nausea or dizziness". "No pulse" is a denial too, so only a symptom's counts."""
        if not WORD.search(sentence):
            return not GRADE_OR_PRESSURE.search(sentence.strip())
        if self._is_made_of(sentence, kinds, "value_word"):
            return True
        said, *denied = DENIAL.split(sentence)
        return bool(denied) and self._has_only(said, *kinds, "value_word") and all(map(self._are_symptoms, denied))

    def _are_symptoms(self, text: str) -> bool:
        """A list that ends in "or" or has one member. "No fever, vomiting" may say that there is vomiting."""
        text = text.strip(" ,")
        is_closed = "," not in text or " or " in text.rpartition(",")[2].lower()
        return is_closed and self._is_made_of(text.lower().replace(" or ", " "), ("symptom",), "symptom")

    def is_clean_urine(self, reading: Reading) -> bool:
        """Nothing on a dipstick, or a few cells under the microscope."""
        number = reading.norm.number
        if number is None or reading.quoted.startswith(">") or not self._is_urinalysis(reading.label):
            return False
        is_counted = UNDER_A_MICROSCOPE.search(f"{reading.quoted} {reading.unit}")
        return number <= (MOST_CELLS_IN_A_FIELD if is_counted else 0)

    def _is_urinalysis(self, name: str) -> bool:
        return self._is_made_of(name, ("urinalysis",), "urinalysis_word")

    def _mentions(self, text: str, kind: Kind) -> bool:
        return bool(self._phrases[kind].places(_words(text)))

    def _has_only(self, text: str, *kinds: Kind) -> bool:
        words = _words(text)
        known = set().union(*(self._phrases[kind].places(words) for kind in kinds))
        return len(text) <= LONGEST_NAME and len(known) == len(words)

    def _is_made_of(self, text: str, kinds: Sequence[Kind], filler: Kind) -> bool:
        return any(self._mentions(text, kind) for kind in kinds) and self._has_only(text, *kinds, filler)


@lru_cache(1024)
def _key(test: str) -> str:
    """The same for "Bilirubin, direct" and "Direct bilirubin level"."""
    return " ".join(sorted(set(SCORE_WORDS.sub("", plain(test)).split()) - SAME_TEST))


def _unit(unit: str) -> str:
    spelled = spelling(unit)
    return SAME_UNITS.get(spelled, spelled)


def _words(text: str) -> list[str]:
    return WORD.findall(text[:LONGEST_NAME].lower())
