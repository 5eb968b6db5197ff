"""The gate on what accepting a discharge suggestion confirms."""

from collections.abc import Iterator

from pathways.assessment import Finding
from pathways.pathway import Workup
from pathways.questions import CONFIRMATIONS, NO_OTHER_ILLNESS


def unconfirmed(workup: Workup) -> Iterator[Finding]:
    """A no always blocks. Silence blocks where the site asks for these answers first."""
    case, answers = workup.case, workup.answers
    last_diagnosis = max((diagnosis.charted for diagnosis in case.visit_diagnoses), default=case.visit.start)
    for question in CONFIRMATIONS:
        given = answers.given(question.name)
        speaks_of = last_diagnosis if question is NO_OTHER_ILLNESS else case.visit.start
        if given and given.value is False:
            yield Finding(f"answered no to “{question.label}”", source=given.source, settled_by=(question.name,))
        elif case.options.require_confirmations and not answers.clears(question.name, speaks_of):
            yield Finding(f"“{question.label}” is not confirmed", settled_by=(question.name,))
