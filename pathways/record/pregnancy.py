"""What in a chart shows that the patient is pregnant."""

import re

from mappers.facts import DAY, UNDATED, Fact, Reading
from pathways.concepts import group
from pathways.record.case import Case
from pathways.record.flags import is_negative, is_positive
from pathways.record.medicines import is_taken_at_home
from pathways.record.picking import FactT, latest, of_kind

LAST_FERTILE_AGE = 59
NEGATIVE_HCG = 5  # IU/L, for a level with no range of its own
MEASURED_IN_PREGNANCY = ("gestational_age", "pregnancy_measure")
TEST_NAME = re.compile(r"\b(preg|pregnancy|upt|[bu]?hcg)\b", re.IGNORECASE)
OF_A_PREGNANCY = re.compile(r"\b(gestational age|weeks (of )?gestation|f(o?)etal heart|fundal height)", re.IGNORECASE)
# "Pregnancy: denies" is the patient's word, and no test.
ASSAY = re.compile(r"\b(test|upt|[bu]?hcg|urine|ur|serum|poct?|qual\w*)\b", re.IGNORECASE)
PRENATAL = re.compile(r"\b(pre-?natal|ante-?natal|pnv|obstetric\w*|us ob|ob us|ob ultrasound)\b", re.IGNORECASE)
NEGATIVE = re.compile(r"\W*(neg(ative)?|not pregnant)\W*", re.IGNORECASE)
NOT_THE_TEST = re.compile(r"\b(control|qc|lot|weight)\b", re.IGNORECASE)
POSITIVE = re.compile(r"\W*(weak(ly)? )?pos(itive)?\b", re.IGNORECASE)
THOUSANDS = re.compile(r"(?<=\d)[, ](?=\d{3}\b)")
LEVEL = re.compile(r">?\s*(\d+(?:\.\d+)?(?:e\+\d+)?)", re.ASCII)


def signs_of_pregnancy(case: Case) -> list[Fact]:
    lasts = case.limits.pregnancy_lasts_days * DAY
    age = case.age
    may_be_fertile = age is None or age[0] <= LAST_FERTILE_AGE
    found: list[Fact] = [*of_kind(case.diagnoses.of_visit, group("pregnant"))]
    found += [
        diagnosis
        for diagnosis in case.diagnoses.ever(group("pregnant"))
        if case.diagnoses.is_active(diagnosis)
        and (diagnosis.charted >= case.now - lasts or (diagnosis.time == UNDATED and may_be_fertile))
    ]
    if case.chart.sex == "male":  # hCG is also a tumor marker
        return found + [
            reading for reading in case.results.latest_in_history("pregnancy_status", lasts) if _says_so(case, reading)
        ]
    tests = [reading for reading in case.results.visible if not reading.meaning.concepts and _is_a_test(reading.label)]
    coded = [
        *case.results.latest_in_history("pregnancy_status", lasts),
        *case.results.latest_in_history("pregnancy_test", lasts),
    ]
    found += [r for r in case.results.visible if not r.measure and OF_A_PREGNANCY.search(r.label)]
    found += [r for r in _measured(case) if _began(r) >= case.now - lasts]
    return found + [reading for reading in (*latest(coded), *tests) if _says_so(case, reading)]


def may_be_pregnant_untested(case: Case) -> bool:
    age = case.age
    if case.chart.sex == "male" or (age and age[0] >= case.limits.syncope_pregnancy_test_under):
        return False
    if case.diagnoses.ever(group("hysterectomy")) or any(done.is_a("hysterectomy") for done in case.procedures):
        return False
    return not any(_is_negative_test(case, r) or _is_positive_test(case, r) for r in case.results.visible)


def hints_of_pregnancy(case: Case) -> list[Fact]:
    """Prenatal care and vitamins, and a pregnancy that would have ended lately, where nothing shows that it has."""
    age = case.age
    if case.chart.sex == "male" or (age and age[0] > LAST_FERTILE_AGE):
        return []
    lasts = case.limits.pregnancy_lasts_days * DAY
    care: list[Fact] = [*case.procedures, *case.reports]
    found = _not_ended(case, [entry for entry in care if case.within(entry, lasts) and PRENATAL.search(entry.label)])
    found += [r for r in _measured(case) if _began(r) >= case.now - lasts - case.limits.recent_childbirth_days * DAY]
    vitamins = [d for d in case.drugs if PRENATAL.search(d.label) and is_taken_at_home(case, d) is not False]
    if vitamins and not any(_is_negative_test(case, reading) for reading in case.results.visible):
        found += vitamins
    return [] if found and signs_of_pregnancy(case) else found


def is_settled_test(case: Case, reading: Reading) -> bool:
    """Whether it is a pregnancy test or status that is plainly positive or negative."""
    if reading.is_a("pregnancy_status"):
        is_only_a_code = reading.finding is not None and not reading.finding.is_named
        return is_only_a_code or _says_so(case, reading)
    return _is_negative_test(case, reading) or _is_positive_test(case, reading)


def _measured(case: Case) -> list[Reading]:
    lasts = case.limits.pregnancy_lasts_days * DAY
    ages, others = (case.results.latest_in_history(concept, lasts) for concept in MEASURED_IN_PREGNANCY)
    # A gestational age dates the pregnancy in which the others were measured.
    undated = [r for r in others if not any(r.time <= _began(age) + lasts for age in ages)]
    return _not_ended(case, ages + undated)


def _began(reading: Reading) -> float:
    """The latest that the pregnancy may have begun."""
    age = LEVEL.match(reading.quoted) if reading.is_a("gestational_age") else None
    is_in_days = reading.unit.lower() in ("d", "day", "days")
    return reading.until - (float(age[1]) * (1 if is_in_days else 7) * DAY if age else 0)


def _not_ended(case: Case, signs: list[FactT]) -> list[FactT]:
    """Those with no childbirth or negative test since."""
    if not signs:
        return []
    births = group("childbirth")
    tests = [*case.results.history("pregnancy_test", case.limits.pregnancy_lasts_days * DAY), *case.results.visible]
    ends: list[Fact] = [*of_kind(case.procedures, births), *case.diagnoses.ever(births)]
    ends += [reading for reading in tests if _is_negative_test(case, reading)]
    return [sign for sign in signs if not any(end.until >= sign.time for end in ends)]


def _is_positive_test(case: Case, reading: Reading) -> bool:
    is_a_test = reading.is_a("pregnancy_test") or (not reading.meaning.concepts and _is_a_test(reading.label))
    return is_a_test and _says_so(case, reading)


def _is_negative_test(case: Case, reading: Reading) -> bool:
    if not (reading.is_a("pregnancy_test") or (_is_a_test(reading.label) and ASSAY.search(reading.label))):
        return False
    norm = reading.norm
    if norm.side not in ("normal", "unknown") or _says_so(case, reading):
        return False
    if norm.number is not None:
        return not reading.quoted.startswith(">") and (norm.side == "normal" or norm.number <= NEGATIVE_HCG)
    parts = reading.finding.parts if reading.finding else ()
    return (is_negative(reading) and len(parts) < 2) or NEGATIVE.fullmatch(reading.quoted) is not None


def _is_a_test(name: str) -> bool:
    return bool(TEST_NAME.search(name)) and not NOT_THE_TEST.search(name)


def _says_so(case: Case, reading: Reading) -> bool:
    level = LEVEL.match(THOUSANDS.sub("", reading.quoted))
    stated = reading.finding is not None and "pregnant" in reading.finding.concepts
    positive = is_positive(reading) or POSITIVE.match(reading.quoted) is not None
    return positive or stated or (level is not None and float(level[1]) > case.limits.hcg_over)
