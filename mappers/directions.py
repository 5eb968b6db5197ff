"""What a drug's directions say: whether it is a drip or a single dose, and how large a dose is."""

import re
from collections.abc import Iterator, Sequence

from mappers import resources as fhir
from mappers.facts import HOUR, MINUTE
from mappers.meanings import label_of
from mappers.terminology import plain

SECONDS_IN = {"s": 1, "sec": 1, "second": 1, "min": MINUTE, "minute": MINUTE, "h": HOUR, "hr": HOUR, "hour": HOUR}
PER_TIME = re.compile(r"/\s*(h|hr|hour|min|minute)\b", re.IGNORECASE)
PUSHES = frozenset({"push", "iv push", "ivp", "slow iv push", "intravenous push", "iv bolus", "intravenous bolus"})
SAYS_PUSH = re.compile(r"\b(iv|intravenous) push\b|\bivp\b", re.IGNORECASE)
# Words beside which "IV push" is not the whole order, or is forbidden.
SAYS_MORE = re.compile(
    r"\b(infus|drip|gtt|titrat|then\b|followed\b|not?\b|never\b|avoid)|/\s*(h|hr|hour)\b", re.IGNORECASE
)
TOOK_MORE = re.compile(r"\b(took|extra|doubl\w+|overdos\w+|too many|by mistake|accident\w*)\b", re.IGNORECASE)
LONGEST_PUSH = 15 * MINUTE

NUMBER = r"(?<![\d.,])(\d{1,2},\d{3}(?!\d)|\d{1,6}(?:[.,]\d{1,2})?)"
# Not "1 mg/kg" or "100 mg/mL", but "40 mg/0.4 mL", which is one syringe.
AMOUNT = re.compile(rf"{NUMBER}\s*(mg|units?|unt|iu|ie)\b(?!\s*(?:/|per )\s*(?:kg|ml))", re.IGNORECASE)
CONCENTRATION = re.compile(rf"{NUMBER}\s*(mg|units?|unt|iu)\s*/\s*ml\b", re.IGNORECASE)
VOLUME = re.compile(rf"{NUMBER}\s*ml\b", re.IGNORECASE)
TABLETS = re.compile(r"\b(\d|two)\s*(?:tab|cap)", re.IGNORECASE)
UNITS = frozenset({"u", "unit", "units", "unt", "iu", "ie"})
Size = tuple[float, str]  # in "mg" or "units"


def frequencies(dosage: fhir.Dosage) -> set[str]:
    """Its timing, and the parts of directions such as "5 mg, Intravenous, Once"."""
    timed = label_of(dosage.timing.code) if dosage.timing and dosage.timing.code else ""
    return {part.strip() for part in (timed.lower(), *dosage.text.lower().split(","))}


def is_as_needed(dosage: fhir.Dosage) -> bool:
    return bool(dosage.as_needed_boolean or dosage.as_needed_codeable_concept) or "prn" in frequencies(dosage)


def tells_of_more(dosage: fhir.Dosage) -> bool:
    """Whether what stands in place of directions says that the patient did not keep to them."""
    return TOOK_MORE.search(dosage.text) is not None


def runs_on(dosage: fhir.Dosage) -> bool:
    """Epic writes a drip as a dose for each hour, timed "Continuous". So it does a patch, which is not intravenous."""
    units = (part.dose_quantity.unit or part.dose_quantity.code for part in dosage.dose_and_rate if part.dose_quantity)
    return bool(frequencies(dosage) & {"continuous", "titrated"}) or any(map(PER_TIME.search, units))


def has_rate(dosage: fhir.Dosage) -> bool:
    return any(part.rate_quantity or part.rate_ratio or part.rate_range for part in dosage.dose_and_rate)


def is_push(dosage: fhir.Dosage) -> bool:
    """A dose that is over within minutes, though it may have a rate or be drawn from a bag."""
    if runs_on(dosage) or SAYS_MORE.search(dosage.text):
        return False
    ways = [plain(label_of(way)) for way in (dosage.method, dosage.route) if way]
    said = not PUSHES.isdisjoint([*ways, *frequencies(dosage)]) or SAYS_PUSH.search(dosage.text)
    durations = list(_durations(dosage))
    return all(duration <= LONGEST_PUSH for duration in durations) and bool(said or durations)


def _durations(dosage: fhir.Dosage) -> Iterator[float]:
    """How long one dose takes, as stated, or from its size and its rate."""
    repeat = dosage.timing.repeat if dosage.timing else None
    if repeat and (stated := seconds(fhir.Quantity(repeat.duration, unit=repeat.duration_unit))):
        yield stated
    for part in dosage.dose_and_rate:
        if rate := part.rate_quantity:
            unit, _, per = (rate.code or rate.unit).partition("/")
            ratio = fhir.Ratio(fhir.Quantity(rate.value, unit=unit), fhir.Quantity(1.0, unit=per))
        else:
            ratio = part.rate_ratio or fhir.Ratio()
        dose, given, taking = _size(part.dose_quantity), _size(ratio.numerator), seconds(ratio.denominator)
        if dose and given and taking and dose[1] == given[1]:
            yield dose[0] / given[0] * taking
        elif given and taking and MINUTE < taking < HOUR:  # "20 mg per 2 min" is the whole dose; no drip is put so
            yield taking


def seconds(duration: fhir.Quantity | None) -> float | None:
    if duration is None or not isinstance(duration.value, float) or duration.value < 0:
        return None
    unit = (duration.code or duration.unit).lower()
    factor = SECONDS_IN.get(unit) or SECONDS_IN.get(unit.removesuffix("s"))
    return factor and duration.value * factor


def dose_size(dosage: fhir.Dosage, names: Sequence[str]) -> Size | None:
    """One dose: as ordered, else as the directions say, else from the strength in the drug's name."""
    quantities = [part.dose_quantity for part in dosage.dose_and_rate if part.dose_quantity]
    if stated := next(filter(None, map(_size, quantities)), None) or _largest(dosage.text):
        return stated
    if any("/" in (quantity.code or quantity.unit) for quantity in quantities) or "/kg" in dosage.text.lower():
        return None  # by weight, so the size of a syringe says nothing
    strength = max(filter(None, map(_strength, names)), default=None)
    return strength and (strength[0] * _count(quantities, dosage.text), strength[1])


def _size(quantity: fhir.Quantity | None) -> Size | None:
    if quantity is None or not isinstance(quantity.value, float) or quantity.value <= 0:
        return None
    unit = plain(quantity.code or quantity.unit)
    return (quantity.value, "mg") if unit == "mg" else (quantity.value, "units") if unit in UNITS else None


def _largest(text: str) -> Size | None:
    sizes = (_size(fhir.Quantity(_number(number), unit=unit)) for number, unit in AMOUNT.findall(text))
    return max(filter(None, sizes), key=lambda size: (size[1] == "mg", size[0]), default=None)


def _strength(name: str) -> Size | None:
    """RxNorm names a syringe as "0.4 ML enoxaparin sodium 100 MG/ML"."""
    concentration, volume = CONCENTRATION.search(name), VOLUME.match(name)
    if concentration and volume:
        return _size(fhir.Quantity(round(_number(concentration[1]) * _number(volume[1]), 3), unit=concentration[2]))
    return _largest(name)


def _count(quantities: Sequence[fhir.Quantity], text: str) -> float:
    """How many tablets or syringes make one dose."""
    counts = [quantity.value for quantity in quantities if isinstance(quantity.value, float)]
    counts += [2 if count.lower() == "two" else float(count) for count in TABLETS.findall(text)]
    return max([1, *counts])


def _number(text: str) -> float:
    """
    >>> _number("5,000"), _number("2,5")
    (5000.0, 2.5)
    """
    return float(text.replace(",", "" if len(text.partition(",")[2]) == 3 else "."))
