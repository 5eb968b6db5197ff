"""The gate on what imaging and other reported tests show."""

from collections.abc import Iterator

from msgspec.structs import replace

from pathways.assessment import Finding
from pathways.concepts import IMAGING, group
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.gates.diagnoses import already_named, unaccounted
from pathways.gates.notable import notable
from pathways.phrases import excerpt, some_of
from pathways.questions import IMAGING_REASSURING
from pathways.record.case import Case
from pathways.record.studies import Study
from pathways.sources import REPORTS, observed
from riskmodels.inputs import Input

HARMLESS = group("normal_finding", "radiograph_chronic")
URGENT = group("pulmonary_embolism", "aortic_dissection")


def imaging_in_words(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for study in case.studies.in_words("imaging"):
        if study.said.serious:
            yield replace(serious_terms(study), urgent=bool(study.said.concepts & URGENT))
        elif not study.said.normal:
            # Words that we merely do not know are an open question.
            is_quiet = bool(study.text) and not study.said.has_finding
            yield replace(not_plainly_normal(case, study, IMAGING_REASSURING), quiet=is_quiet)


def serious_terms(study: Study) -> Finding:
    brief = f"{study.name} reads {some_of(study.said.serious, 2)}"
    return Finding(f"{brief}: “{excerpt(study.said.unpassed)}”", True, study.entry.source, brief=brief)


def not_plainly_normal(case: Case, study: Study, question: Input) -> Finding:
    if not study.text:
        return notable(case, study.entry, f"{study.name} has no text that we can read", question)
    finding = notable(case, study.entry, f"{study.name}: “{excerpt(study.said.unpassed or [study.text])}”", question)
    return replace(finding, brief=f"{study.name} is not plainly normal")


def coded_imaging(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for conclusion in case.studies.conclusions(IMAGING):
        for label in unaccounted(conclusion, HARMLESS | already_named(case)):
            yield notable(case, conclusion, f"imaging shows {label}", IMAGING_REASSURING)


IMAGING_GATE = Gate(
    code="imaging",
    title="Imaging",
    rules=(
        "Serious: a report names a serious finding, and does not deny it. No answer clears this.",
        "Notable: any other report is not plainly normal, or has no text that we can read.",
    ),
    checks=(imaging_in_words, coded_imaging),
    needs=(REPORTS, observed("chest_radiograph")),
    questions=(IMAGING_REASSURING,),
    is_tested=lambda workup: bool(workup.case.studies.in_words("imaging") or workup.case.studies.conclusions(IMAGING)),
)
