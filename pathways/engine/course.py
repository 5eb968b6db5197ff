"""Gathers the course of the visit from the record."""

from collections.abc import Sequence

from mappers.facts import UNDATED, Answer, Order
from pathways.assessment import Assessment
from pathways.concepts import ANTICOAGULANTS, CARDIOVERSION, group
from pathways.course import Course, StudyResult, Troponin
from pathways.engine.workup import Round
from pathways.record.case import Case
from pathways.record.medicines import doses_in_visit, is_taken_at_home, ordered_in_visit, taken_at_home
from pathways.record.orders import is_troponin
from pathways.record.picking import Facts, of_kind
from pathways.record.troponins import limit_of
from pathways.record.visit import ON_ARRIVAL


def course(round: Round, assessments: Sequence[Assessment]) -> Course:
    case, answers = round.case, _answers(round, assessments)
    if not round.acute:
        return Course(answers=answers)
    results = case.results.visible
    reports = [r for r in case.reports if r.final and case.visit.holds(r, ON_ARRIVAL) and case.has_happened(r.issued)]
    studies = (*case.studies.in_words("ecg"), *case.studies.in_words("imaging"))
    return Course(
        troponins=tuple(Troponin(reading, limit_of(case, reading)) for reading in filter(is_troponin, results)),
        studies=tuple(StudyResult(s.name, s.entry.time, s.text, s.entry.final, s.said.unpassed) for s in studies),
        tested=results.concepts | Facts(reports).concepts,
        orders=tuple(order for order in case.orders if _is_of_this_visit(case, order)),
        home_anticoagulants=tuple(taken_at_home(case, ANTICOAGULANTS)),
        ordered_anticoagulants=tuple(d for d in ordered_in_visit(case, ANTICOAGULANTS) if d.status == "taken"),
        doubtful_anticoagulants=tuple(
            drug for drug in of_kind(case.drugs, ANTICOAGULANTS) if is_taken_at_home(case, drug) is None
        ),
        given_anticoagulants=tuple(of_kind(doses_in_visit(case), ANTICOAGULANTS | group("heparin"))),
        cardioversions=tuple(
            p for p in of_kind(case.procedures, CARDIOVERSION) if p.status == "done" and case.visit.holds(p)
        ),
        answers=answers,
    )


def _answers(round: Round, assessments: Sequence[Assessment]) -> tuple[Answer, ...]:
    forms = (round.workups[assessment.pathway].answers_for_scoring.by_name for assessment in assessments)
    return tuple(answer for form in forms for answers in form.values() for answer in answers)


def _is_of_this_visit(case: Case, order: Order) -> bool:
    """An EHR may date an order only when it is signed."""
    is_fresh_draft = order.status == "draft" and order.time == UNDATED and not order.encounter
    return is_fresh_draft or case.visit.holds(order)
