"""The work done for a patient: procedures, orders and reports."""

from collections.abc import Iterator
from itertools import chain
from math import inf
from typing import Literal

import msgspec
from msgspec.structs import replace

from mappers import resources as fhir
from mappers.context import NOT_ORDERED, Context, source_of, start_of
from mappers.decoding import decode_resource
from mappers.facts import Damage, Order, Procedure, Report
from mappers.meanings import NO_MEANING, remarks_in
from mappers.report_text import ReportTexts

PROCEDURE_STATUSES: dict[str, Literal["planned", "in-progress", "abandoned"]] = {
    "preparation": "planned",
    "on-hold": "planned",
    "in-progress": "in-progress",
    "stopped": "abandoned",
}
ORDER_STATUSES: dict[str, Literal["draft", "done"]] = {"draft": "draft", "completed": "done"}


def read_procedure(context: Context, procedure: fhir.Procedure) -> Procedure | None:
    if not context.counts(procedure):
        return None
    when, in_words = procedure.performed_date_time or start_of(procedure.performed_period), procedure.performed_string
    if not when and context.times[in_words]:
        when = in_words
    stamp, meaning = context.stamp_unrecorded(procedure, when), context.meaning(procedure.code, procedure=True)
    end = context.end(procedure, procedure.performed_period.end if procedure.performed_period else "")
    said = (procedure.complication, procedure.status_reason, procedure.follow_up)
    return Procedure(
        **stamp,
        meaning=replace(meaning, concepts=meaning.concepts | meaning.hints) if meaning.hints else meaning,
        remarks=remarks_in(procedure.note, procedure.outcome, *chain.from_iterable(map(fhir.each, filter(None, said)))),
        indications=context.indications(procedure),
        suspected=bool(meaning.hints) or context.is_modified(procedure),
        dated_in_words="" if when else in_words,
        status=PROCEDURE_STATUSES.get(procedure.status.lower(), "done"),
        end=stamp["until"] if end == inf else end,
        orders=context.sources_in("ServiceRequest", procedure.based_on),
    )


def read_order(context: Context, order: fhir.ServiceRequest, *, signing: bool = False) -> Order | None:
    status = order.status.lower()
    if not context.counts(order) or order.do_not_perform or status == "revoked":
        return None
    proposed, priority = order.intent in NOT_ORDERED, order.priority.lower()
    repeat = order.occurrence_timing.repeat if order.occurrence_timing else None
    return Order(
        **context.stamp(order, "", order.authored_on),
        meaning=context.work(order.code, order.category),
        status="signing" if signing else "draft" if proposed else ORDER_STATUSES.get(status, "active"),
        remarks=remarks_in(order.note, *fhir.each(order.order_detail)),
        indications=context.indications(order),
        priority=priority,
        due=context.when(order, order.occurrence_date_time or start_of(order.occurrence_period))[0],
        times=int(repeat.count) if repeat else 1,
        as_needed=bool(order.as_needed_boolean or order.as_needed_codeable_concept) and priority != "stat",
        parents=context.sources_in("ServiceRequest", order.based_on),
    )


def read_reports(context: Context) -> list[Report]:
    reports = sorted(filter(context.counts, context.records.of(fhir.DiagnosticReport)), key=_dated)
    texts = ReportTexts(context.records)
    return [_read_report(context, report, texts) for report in reversed(reports)][::-1]


def _dated(report: fhir.DiagnosticReport) -> str:
    return report.effective_date_time or start_of(report.effective_period) or report.issued


def _read_report(context: Context, report: fhir.DiagnosticReport, texts: ReportTexts) -> Report:
    status, meaning = report.status.lower(), context.work(report.code, report.category)
    conclusions = tuple([found for found in map(context.meaning, fhir.each(report.conclusion_code)) if found.parts])
    final = status not in ("registered", "partial") and (status != "preliminary" or bool(conclusions or report.result))
    text, unread = texts.of(report)
    # A stress test, or a scan under a local name, must be read like any imaging.
    if final and not (meaning.concepts or meaning.measure or report.result) and (conclusions or text or unread):
        meaning = replace(meaning, concepts=frozenset({"imaging"}))
    stamp = context.stamp(report, report.effective_date_time or start_of(report.effective_period), report.issued)
    if not report.issued:  # it is written after the examination
        stamp["charted"] = max(stamp["charted"], context.last_updated(report))
    return Report(
        **stamp,
        meaning=meaning,
        final=final,
        issued=context.when(report, report.issued)[0],
        conclusions=conclusions,
        text=text,
        unread=unread or (bool(text or conclusions) and context.is_modified(report)),
        results=context.sources_in("Observation", tuple([r for r in report.result if not r.reference.startswith("#")])),
        orders=context.sources_in("ServiceRequest", report.based_on),
    )


def contained_results(context: Context, report: fhir.DiagnosticReport) -> Iterator[fhir.Observation]:
    """Some laboratories send their results only inside the report, which then dates them."""
    for inner in report.contained if report.contained and context.counts(report) else ():
        result = decode_resource(msgspec.json.encode(inner | {"category": inner.get("category") or report.category}))
        if isinstance(result, fhir.Observation):
            drawn = result.effective_date_time or report.effective_date_time or start_of(report.effective_period)
            yield replace(
                result,
                id=f"{report.id}#{result.id}",
                effective_date_time=drawn,
                issued=result.issued or report.issued,
                encounter=result.encounter or report.encounter,
                based_on=result.based_on or report.based_on,
            )
        elif inner.get("resourceType") == "Observation":
            context.damage.add(
                Damage(source=source_of(report), meaning=NO_MEANING, kind="DiagnosticReport", classified=False)
            )
