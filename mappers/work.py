"""The work done for a patient: procedures, orders and reports."""

from math import inf
from typing import Literal

from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import Context, codes_in, label_of, start_of
from mappers.facts import Meaning, Order, Procedure, Report

PROCEDURE_STATUSES: dict[str, Literal["planned", "in-progress", "abandoned"]] = {
    "preparation": "planned",
    "on-hold": "planned",
    "in-progress": "in-progress",
    "stopped": "abandoned",
}
ORDER_STATUSES: dict[str, Literal["draft", "done"]] = {"draft": "draft", "completed": "done"}
# HL7 v2 table 0074, often sent with no system.
REPORT_SECTIONS = {"rad": "imaging", "lab": "laboratory"}


def read_procedure(context: Context, procedure: fhir.Procedure) -> Procedure | None:
    if not context.counts(procedure):
        return None
    stamp = context.stamp(procedure, procedure.performed_date_time or start_of(procedure.performed_period))
    end = context.end(procedure, procedure.performed_period.end if procedure.performed_period else "")
    return Procedure(
        **stamp,
        meaning=context.meaning(procedure.code, procedure=True),
        status=PROCEDURE_STATUSES.get(procedure.status.lower(), "done"),
        end=stamp["until"] if end == inf else end,
        orders=context.orders_in(procedure.based_on),
    )


def read_order(context: Context, order: fhir.ServiceRequest, *, signing: bool = False) -> Order | None:
    status = order.status.lower()
    if not context.counts(order) or order.do_not_perform or status == "revoked":
        return None
    proposed = order.intent in ("proposal", "option")
    return Order(
        **context.stamp(order, "", order.authored_on),
        meaning=_classified(context, order.code, order.category),
        status="signing" if signing else "draft" if proposed else ORDER_STATUSES.get(status, "active"),
        priority=order.priority.lower(),
    )


def read_report(context: Context, report: fhir.DiagnosticReport) -> Report | None:
    if not context.counts(report):
        return None
    return Report(
        **context.stamp(report, report.effective_date_time or start_of(report.effective_period), report.issued),
        meaning=_classified(context, report.code, report.category),
        final=report.status.lower() not in ("registered", "partial"),
        issued=context.when(report, report.issued)[0],
        conclusions=tuple(map(context.meaning, fhir.each(report.conclusion_code))),
        orders=context.orders_in(report.based_on),
    )


def _classified(context: Context, code: fhir.Concept | None, categories: fhir.Concepts) -> Meaning:
    """What is ordered or reported, with the kind of work that its category or its name shows it to be."""
    meaning = context.meaning(code, procedure=True)
    kinds = {REPORT_SECTIONS[section] for section in codes_in(categories) & REPORT_SECTIONS.keys()}
    for category in fhir.each(categories):
        kinds |= context.meaning(category, procedure=True).concepts
    if code:
        kinds |= context.terminology.order_words(label_of(code))
    return replace(meaning, concepts=meaning.concepts | kinds)
