"""The gate on the rhythm and the ECG."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from mappers.facts import YEAR
from pathways.assessment import Finding
from pathways.concepts import AF, ARREST, SINUS, group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.diagnoses import already_named, unaccounted
from pathways.gates.imaging import not_plainly_normal, serious_terms
from pathways.gates.naming import DANGEROUS_RHYTHMS, PREEXCITATION, Illness, any_named, of_this_illness
from pathways.gates.notable import edition_of, from_history, notable
from pathways.questions import ECG_REASSURING, FINDINGS_EXPLAINED, ISCHEMIC_ANSWERS
from pathways.record.picking import of_kind
from pathways.sources import REPORTS, observed

AVOID_BLOCKERS = ": avoid AV-nodal blockers"
HARMLESS = SINUS | AF | group("benign_rhythm", "normal_finding", "tachycardia")
PAUSE = Illness("a pause or asystole", ARREST | group("pause"), urgent=True)
WORRYING = group("ecg_ischemia", "long_qt")


def preexcitation(workup: Workup) -> Iterator[Finding]:
    case, kinds = workup.case, PREEXCITATION.concepts
    earlier = (reading for kind in ("ecg", "heart_rhythm") for reading in case.results.history(kind, inf))
    if found := [*case.diagnoses.ever(kinds), *of_kind(case.studies.tracings, kinds)]:
        yield PREEXCITATION.finding(found, AVOID_BLOCKERS)
    elif old_ecgs := [reading for reading in earlier if reading.finding and kinds & reading.finding.concepts]:
        yield Finding(f"{PREEXCITATION.name}{AVOID_BLOCKERS}", True, old_ecgs[0].source, urgent=True)
    elif read := [study.entry for study in case.studies.earlier if kinds & study.said.concepts]:
        finding = from_history(read[0], f"an earlier ECG read {PREEXCITATION.name}{AVOID_BLOCKERS}", ECG_REASSURING)
        yield replace(finding, serious=True, urgent=True)


def dangerous_rhythm(workup: Workup) -> Iterator[Finding]:
    tracings = workup.case.studies.tracings
    yield from any_named(DANGEROUS_RHYTHMS, [*of_this_illness(workup.case), *tracings])
    yield from any_named([PAUSE], tracings)


def other_rhythm(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    strips = {reading.source for reading in case.results.visible_as("heart_rhythm")}
    accounted_for = HARMLESS | already_named(case)
    for tracing in case.studies.tracings:
        # A 12-lead ECG says nothing of what the monitor showed at another time.
        question = FINDINGS_EXPLAINED if tracing.source in strips else ECG_REASSURING
        for label in unaccounted(tracing, accounted_for):
            if not tracing.is_any(PAUSE.concepts):
                yield notable(case, tracing, f"rhythm: {label}", question)


def ecg_in_words(workup: Workup) -> Iterator[Finding]:
    """A machine misreads, so a clinician who has seen the tracing may overrule even a serious term."""
    case = workup.case
    for study in case.studies.in_words("ecg"):
        if study.said.serious:
            since = case.in_view_since(study.entry)
            yield replace(
                serious_terms(study),
                settled_by=(ECG_REASSURING.name,),
                since=since,
                urgent=True,
                edition=edition_of(study.entry),
            )
        elif not (study.said.normal or (study.said.only_af and workup.round.explains(AF))):
            finding = not_plainly_normal(case, study, ECG_REASSURING)
            yield replace(finding, quiet=study.said.concepts.isdisjoint(WORRYING))


def ischemia_as_entered(workup: Workup) -> Iterator[Finding]:
    """The chest pain form is about the same ECG, whether or not that pathway applies."""
    if "new_ischemic_ecg" not in workup.pathway.inputs:
        for name, (value, text) in ISCHEMIC_ANSWERS.items():
            if (answer := workup.answers_for_blocking.given(name)) and answer.value == value:
                yield Finding(text, True, answer.source, urgent=True)
                return


def _is_tested(workup: Workup) -> bool:
    case = workup.case
    read_an_ecg = any(workup.answers_for_blocking.given(name) for name in ("ecg_reassuring", "qtc_ms", "heart_ecg"))
    return bool(
        case.studies.tracings or case.studies.in_words("ecg") or case.results.for_blocking("qtc") or read_an_ecg
    )


RHYTHM = Gate(
    code="rhythm",
    title="Rhythm and ECG",
    rules=(
        "Serious: pre-excitation was ever charted.",
        f"Serious, in this visit: {', '.join(illness.name for illness in (*DANGEROUS_RHYTHMS, PAUSE))}.",
        "Serious: an ECG's text names a serious finding, and does not deny it. A clinician may overrule the text.",
        "Notable: any other ECG text is not plainly normal, or a rhythm is not a harmless one. In AF, a text of "
        "nothing but AF or flutter is routine.",
    ),
    checks=(preexcitation, dangerous_rhythm, ecg_in_words, other_rhythm, ischemia_as_entered),
    needs=(REPORTS, observed("heart_rhythm"), observed("ecg", look_back=YEAR)),
    questions=(ECG_REASSURING, FINDINGS_EXPLAINED),
    is_tested=_is_tested,
)
