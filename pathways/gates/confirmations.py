"""The gate on what accepting a discharge suggestion confirms."""

from collections.abc import Iterator

from mappers.facts import Fact
from pathways.answers import said_in_any_form
from pathways.assessment import Finding
from pathways.case import ON_ARRIVAL
from pathways.pathway import Workup
from pathways.questions import CONFIRMATIONS, ECG_REASSURING, NO_OTHER_ILLNESS


def unconfirmed(workup: Workup) -> Iterator[Finding]:
    """A no always blocks. Silence blocks where the site asks for these answers first."""
    case, answers = workup.case, workup.answers
    last_diagnosis = max((diagnosis.charted for diagnosis in case.visit_diagnoses), default=case.visit.start)
    for question in CONFIRMATIONS:
        speaks_of = last_diagnosis if question is NO_OTHER_ILLNESS else case.visit.start
        given = answers.given(question.name)
        if source := said_in_any_form(case, question.name, False) or (
            given.source if given and given.value is False else None
        ):
            yield Finding(f"answered no to “{question.label}”", source=source, settled_by=(question.name,))
        elif case.options.require_confirmations and not answers.clears(question.name, speaks_of):
            yield Finding(f"“{question.label}” is not confirmed", settled_by=(question.name,))
    # Narrative is not interpreted, so "no ischemia" counts too. It only asks the clinician to look.
    reports = [report for report in case.reports if report.mentions and case.visit.holds(report, ON_ARRIVAL)]
    ecgs: list[Fact] = [*reports, *(reading for reading in case.resulted if reading.mentions)]
    for ecg in ecgs:
        if not answers.clears(ECG_REASSURING.name, ecg.charted):
            yield Finding(
                "the ECG's text may describe a serious finding", source=ecg.source, settled_by=(ECG_REASSURING.name,)
            )
            return
