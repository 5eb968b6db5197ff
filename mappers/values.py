"""An Observation's value, limit and flags, in its measure's own unit."""

import re
from itertools import chain

from mappers import resources as fhir
from mappers.facts import Amount
from mappers.meanings import codes_in, label_of
from mappers.units import KNOWN_UNITS, Measure, spelling

UCUM = "http://unitsofmeasure.org"
# "70,000" and "0,01" are not read: a comma means different things in different countries.
NUMBER = r"(\d{1,12}(?:\.\d{1,12})?|\.\d{1,12})(?!\d|[.,]\d)"
COMPARATORS = {"<=": "<=", ">=": ">=", "<": "<", ">": ">", "≤": "<=", "≥": ">=", "less than": "<", "greater than": ">"}
WORDED_VALUE = re.compile(rf"\s*({'|'.join(COMPARATORS)})?\s*{NUMBER}\s*(.*)", re.IGNORECASE | re.DOTALL | re.ASCII)
OVER_A_BOUND = re.compile(r"\s*(?:[>≥]|(?:greater|more|higher) than|above|over|exceeds)[\s=]*\.?\d", re.IGNORECASE)
UPPER_END = re.compile(rf"(?:-|–|to)\s*{NUMBER}\s*(.*)", re.ASCII)
WORDED_RANGE = re.compile(rf"\s*(?:<=?|≤|{NUMBER}\s*[-–])\s*{NUMBER}\s*(.*)", re.ASCII)
NOT_THE_NORMAL_RANGE = re.compile(
    r"critical|panic|absolute|therap|treatment|indeterminate|gr[ae]y|borderline", re.IGNORECASE
)
SEXES = frozenset({"female", "male"})
LONGEST_FLAG_WORDS = 3
LOWEST_LIMIT = 0.001
HIGH_FLAGS = frozenset({"h", "hh", "hu", "h>", ">", "a", "aa", "pos", "det", "high", "abnormal", "positive"})
# FHIR's codes for why a value is absent. These two say that it is off the scale, and the rest say nothing of it.
OFF_THE_SCALE = {"negative-infinity": "under the measuring range", "positive-infinity": "over the measuring range"}
SAYS_NOTHING = frozenset({
    "", "unknown", "asked but unknown", "temporarily unknown", "not asked", "asked but declined", "masked",
    "not applicable", "unsupported", "as text", "error", "not a number (nan)", "not performed", "not permitted",
})  # fmt: skip
CRITICAL_FLAGS = frozenset({"hh", "ll", "aa"})
CRITICAL_WORDS = re.compile(r"\b(?<!non-)(?<!not )(crit|critical|critically|panic)\b", re.IGNORECASE)


def unit_of(quantity: fhir.Quantity) -> str:
    # A code from some other system says nothing to us, but its display may.
    foreign = quantity.system not in (UCUM, "") and spelling(quantity.code) not in KNOWN_UNITS
    return quantity.unit if not quantity.code or (foreign and quantity.unit) else quantity.code


def charted_unit(part: fhir.Component) -> str:
    return unit_of(part.value_quantity) if part.value_quantity else _range_unit(part)


def quote(part: fhir.Component) -> str:
    """The value as charted; empty if there is none."""
    if (quantity := part.value_quantity) and quantity.value is not None:
        return _quote_quantity(quantity)
    if concept := part.value_codeable_concept:
        return label_of(concept) or " ".join(coding.code for coding in concept.coding)
    if span := part.value_range:
        return " to ".join(_quote_quantity(end) if end else "?" for end in (span.low, span.high))
    if part.value_ratio or part.value_sampled_data:
        return "a ratio or a waveform"
    plain = part.value_integer if part.value_boolean is None else part.value_boolean
    if plain is None:
        return part.value_string.strip() or OFF_THE_SCALE.get(off_the_scale(part), "")
    return str(plain).lower()


def off_the_scale(part: fhir.Component) -> str:
    """The code that says so, if it has one."""
    return min(codes_in(part.data_absent_reason or ()) & OFF_THE_SCALE.keys(), default="")


def interpreted_in_words(part: fhir.Component) -> tuple[str, ...]:
    """A sentence where a flag belongs, as in "Smear shows blasts"."""
    # HL7's own name for a flag can be long: "Normal (applies to non-numeric results)".
    texts = (flag.text.partition("(applies to")[0] for flag in fhir.each(part.interpretation))
    return tuple(text for text in texts if len(text.split()) > LONGEST_FLAG_WORDS)


def why_absent(part: fhir.Component) -> tuple[str, ...]:
    """The words that stand in place of a value, as in "Fainted on standing"."""
    said = label_of(part.data_absent_reason) if part.data_absent_reason else ""
    return () if said.lower() in SAYS_NOTHING or off_the_scale(part) else (said,)


def _quote_quantity(quantity: fhir.Quantity) -> str:
    unit = quantity.unit or quantity.code
    said = quote_number(quantity.value, unit) if isinstance(quantity.value, float) else f"{quantity.value} {unit}"
    return f"{quantity.comparator}{said}".strip()


def quote_number(number: float, unit: str) -> str:
    # Most vital signs are whole, and a float is slow to format.
    return (f"{int(number)} {unit}" if 0 < number < 1e6 and number.is_integer() else f"{number:.6g} {unit}").rstrip()


def read_amount(part: fhir.Component, measure: Measure) -> Amount | None:
    if part.value_quantity and part.value_quantity.value is not None:
        return _read_quantity(part.value_quantity, measure)
    if part.value_integer is not None:
        return measure.amount(part.value_integer, "") if abs(part.value_integer) < 10**9 else None
    if (span := part.value_range) and span.low and span.high:
        low, high = _read_quantity(span.low, measure), _read_quantity(span.high, measure)
        return Amount(low.low, high.high) if low and high and low.low <= high.high else None
    return _read_words(part.value_string, measure, _range_unit(part))


def _read_quantity(quantity: fhir.Quantity, measure: Measure) -> Amount | None:
    if isinstance(quantity.value, str):
        return _read_words(f"{quantity.comparator}{quantity.value} {unit_of(quantity)}", measure, "")
    return None if quantity.value is None else measure.amount(quantity.value, unit_of(quantity), quantity.comparator)


def _read_words(text: str, measure: Measure, range_unit: str) -> Amount | None:
    """A number with its unit, or a bound such as "<0.01", which a comment may follow."""
    match = WORDED_VALUE.fullmatch(text[:200])
    if not match:
        return None
    words, number, rest = match.groups()
    if not words and (upper := UPPER_END.fullmatch(rest)):  # an ejection fraction of "25-30%"
        low, high = (measure.amount(float(end), upper[2]) for end in (number, upper[1]))
        return Amount(low.low, high.high) if low and high and low.low <= high.high else None
    if not words:
        return measure.amount(float(number), rest)
    first_word = next(iter(rest.split()), "").rstrip(".,;")
    unit = first_word if "/" in first_word or (first_word and spelling(first_word) in KNOWN_UNITS) else range_unit
    return measure.amount(float(number), unit, COMPARATORS[words.lower()])


def is_over_a_bound(quoted: str) -> bool:
    """
    >>> is_over_a_bound(">50,000"), is_over_a_bound("Greater than 25. Called."), is_over_a_bound("<6")
    (True, True, False)
    """
    return OVER_A_BOUND.match(quoted[:200]) is not None


def _range_unit(part: fhir.Component) -> str:
    stated = (unit_of(end) for span in part.reference_range for end in (span.high, span.low) if end)
    worded = (match[3] for span in part.reference_range if (match := WORDED_RANGE.fullmatch(span.text[:80])))
    return next(filter(None, chain(stated, worded)), "")


def read_upper_limit(part: fhir.Component, measure: Measure, sex: str) -> float | None:
    """The top of its own normal range. Of several that may apply to this patient, the lowest."""
    limits = []
    for span in normal_ranges(part, sex):
        if span.high and isinstance(span.high.value, float):
            limits.append(measure.convert(span.high.value, unit_of(span.high) or charted_unit(part)))
        elif match := WORDED_RANGE.fullmatch(span.text[:80]):
            limits.append(measure.convert(float(match[2]), match[3] or charted_unit(part)))
    return min((limit for limit in limits if limit and LOWEST_LIMIT <= limit <= measure.highest_limit), default=None)


def normal_ranges(part: fhir.Component, sex: str) -> list[fhir.Range]:
    """Those that may apply to this patient, less any critical or therapeutic one."""
    spans = [span for span in part.reference_range if not (span.applies_to and _for_other_sex(span, sex))]
    return [span for span in spans or part.reference_range if not (span.text or span.type) or _is_normal(span)]


def _is_normal(span: fhir.Range) -> bool:
    said = [span.text, *((label_of(span.type), *codes_in(span.type)) if span.type else ())]
    return not NOT_THE_NORMAL_RANGE.search(" ".join(said))


def _for_other_sex(span: fhir.Range, sex: str) -> bool:
    named = {label_of(concept).lower() for concept in fhir.each(span.applies_to)} | codes_in(span.applies_to)
    return sex in SEXES and named & SEXES == SEXES - {sex}


def read_flags(part: fhir.Component) -> tuple[bool, bool]:
    """Whether it is flagged high, and whether critical."""
    codes = codes_in(part.interpretation)
    flags = fhir.each(part.interpretation)
    labels = {text.strip().lower() for flag in flags for text in (flag.text, *(c.display for c in flag.coding))}
    critical = bool(codes & CRITICAL_FLAGS) or any(map(CRITICAL_WORDS.search, codes | labels))
    return bool((codes | labels) & HIGH_FLAGS), critical
