"""The gate on what else is wrong with the patient."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from mappers.facts import DAY, YEAR, Diagnosis
from pathways import concepts
from pathways.assessment import Finding
from pathways.concepts import group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.naming import DANGEROUS_RHYTHMS, PREEXCITATION, Illness, any_named, of_this_illness
from pathways.gates.notable import notable
from pathways.phrases import excerpt
from pathways.questions import FINDINGS_EXPLAINED
from pathways.record.case import Case
from pathways.record.picking import of_kind
from pathways.record.pregnancy import MEASURED_IN_PREGNANCY, signs_of_pregnancy
from pathways.sources import REPORTS, observed
from riskmodels.catalog.af_checklist import NO_OTHER_ILLNESS

DISSECTION = Illness("aortic dissection", group("aortic_dissection"), urgent=True)
PUMP = Illness("mechanical circulatory support", group("circulatory_support"))
SERIOUS_IN_VISIT = (
    DISSECTION,
    Illness("cardiogenic shock", group("cardiogenic_shock"), urgent=True),
    Illness("heart failure", concepts.HEART_FAILURE),
    Illness("syncope", group("syncope")),
    Illness("pneumonia", group("pneumonia")),
    Illness("kidney injury", group("acute_kidney_injury")),
    Illness("thyrotoxicosis", group("thyrotoxicosis")),
)
SERIOUS_IF_RECENT = (
    Illness("cardiac arrest", concepts.ARREST, urgent=True),
    Illness("stroke", concepts.STROKE - group("intracranial_bleeding")),
    Illness("TIA", group("tia")),
    Illness("myocardial infarction", concepts.INFARCTION),
    Illness("sepsis", group("sepsis")),
    DISSECTION,
    Illness("embolism", concepts.EMBOLISM),
    Illness("venous thrombosis", group("venous_thrombosis")),
    Illness("major bleeding", concepts.MAJOR_BLEED),
)
ALWAYS_NAMED = group("pregnant").union(
    *(illness.concepts for illness in (PREEXCITATION, PUMP, *DANGEROUS_RHYTHMS, *SERIOUS_IN_VISIT))
)


def serious_diagnosis(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for illness in _not_its_own(workup, _ever_charted(case)):
        if finding := _if_surely_recent(case, illness):
            yield finding
    today = [*of_this_illness(case), *case.studies.conclusions(concepts.IMAGING)]
    yield from any_named(_not_its_own(workup, SERIOUS_IN_VISIT), today)
    if pumps := case.diagnoses.active(PUMP.concepts):
        yield PUMP.finding(pumps, "")
    if pregnant := signs_of_pregnancy(case):
        yield Finding("pregnancy", True, pregnant[0].source)


def _not_its_own(workup: Workup, illnesses: Iterable[Illness]) -> list[Illness]:
    own = workup.pathway.assesses
    return [illness._replace(concepts=illness.concepts - own) for illness in illnesses] if own else list(illnesses)


def _if_surely_recent(case: Case, illness: Illness) -> Finding | None:
    days = case.limits.recent_event_days
    if today := of_kind([*case.diagnoses.new_in_visit, *case.studies.conclusions(concepts.IMAGING)], illness.concepts):
        return illness.finding(today)
    sure = [d for d in case.diagnoses.recent(illness.concepts, days * DAY) if d.time >= case.now - (days + 1) * DAY]
    return illness.finding(sure, f" in the last {days:g} days") if sure else None


def other_diagnosis(workup: Workup) -> Iterator[Finding]:
    """Whatever is neither harmless nor named by another finding."""
    case = workup.case
    accounted_for = already_named(case).union({"harmless"}, *(pathway.explains for pathway in workup.round.acute))
    claims: dict[str, Finding] = {}
    for diagnosis in sorted((*case.diagnoses.of_visit, *_vaguely_dated(case)), key=case.in_view_since):
        labels = unaccounted(diagnosis, accounted_for)
        if not _has_a_standard_code(diagnosis):
            labels = [label for label in labels if not case.options.routine.is_complaint(label)]
        if case.options.routine.is_worrying_faint(diagnosis.label):
            claims[diagnosis.label.lower()] = notable(case, diagnosis, f"the faint: “{excerpt([diagnosis.label])}”")
        elif labels:
            claims[" ".join(labels).lower()] = _claim(case, diagnosis, labels, accounted_for)
    yield from claims.values()


def _claim(case: Case, diagnosis: Diagnosis, labels: list[str], accounted_for: frozenset[str]) -> Finding:
    is_listed = diagnosis.source.startswith("Condition")
    text = f"other diagnosis: {'; '.join(labels)}" if is_listed else f"complaint: “{excerpt([', '.join(labels)])}”"
    finding = notable(case, diagnosis, text)
    if not set(labels) & set(unaccounted(diagnosis, accounted_for | {"minor"})):
        return replace(finding, settled_by=(NO_OTHER_ILLNESS.name, FINDINGS_EXPLAINED.name), quiet=True)
    # A nurse's free words nearly always hold one that we do not know, and the clinician has read them.
    return finding if is_listed or diagnosis.meaning.codes else replace(finding, quiet=True)


def _has_a_standard_code(diagnosis: Diagnosis) -> bool:
    """Such a code may say more than the words beside it."""
    return any(code.startswith(("icd", "snomed|")) for code in diagnosis.meaning.codes)


def already_named(case: Case) -> frozenset[str]:
    """The concepts for which there is a serious finding, if they are charted."""
    recent = [illness.concepts for illness in _ever_charted(case) if _if_surely_recent(case, illness)]
    return ALWAYS_NAMED.union(*recent) if recent else ALWAYS_NAMED


def _ever_charted(case: Case) -> list[Illness]:
    """Those of the illnesses that are serious if recent. Most charts hold none."""
    charted = case.diagnoses.everywhere.concepts.union(
        *(c.meaning.concepts for c in case.studies.conclusions(concepts.IMAGING))
    )
    return [illness for illness in SERIOUS_IF_RECENT if not charted.isdisjoint(illness.concepts)]


def _vaguely_dated(case: Case) -> Iterator[Diagnosis]:
    """A stroke dated only to this month or year may be recent."""
    for illness in _ever_charted(case):
        yield from case.diagnoses.recent(illness.concepts, case.limits.recent_event_days * DAY)


def unaccounted(diagnosis: Diagnosis, accounted_for: frozenset[str]) -> list[str]:
    meaning = diagnosis.meaning
    labels = [label for label, meant in meaning.parts if meant.isdisjoint(accounted_for)]
    if labels and meaning.codes:
        labels = [diagnosis.label]
    # A complaint is a list, of which the code may cover only the first.
    asides = () if diagnosis.source.startswith("Condition") else meaning.asides
    return [excerpt([label]) or "one with no name" for label in dict.fromkeys((*labels, *asides))]


def heart_failure_as_entered(workup: Workup) -> Iterator[Finding]:
    if (answer := workup.answers_for_blocking.given("no_clinical_heart_failure")) and answer.value is False:
        yield Finding("clinical heart failure is not ruled out", source=answer.source)


OTHER_DIAGNOSIS = Gate(
    code="other-diagnosis",
    title="Other diagnoses",
    rules=(
        "Serious: pregnancy, or a circulatory assist device.",
        f"Serious, in this visit: {', '.join(illness.name for illness in SERIOUS_IN_VISIT)}.",
        f"Serious, if recent: {', '.join(illness.name for illness in SERIOUS_IF_RECENT)}.",
        "Notable: any other diagnosis or complaint of this visit is not on the harmless list. The answer that no "
        "other illness needs admission clears only one on the minor list.",
    ),
    checks=(serious_diagnosis, other_diagnosis, heart_failure_as_entered),
    needs=(REPORTS, observed("pregnancy_status", "pregnancy_test", *MEASURED_IN_PREGNANCY, look_back=YEAR)),
    questions=(NO_OTHER_ILLNESS, FINDINGS_EXPLAINED),
)
