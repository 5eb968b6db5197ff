"""Work that was called off. It did not happen, but that it was wanted, and why it was not done, can matter."""

from collections.abc import Iterator

from mappers import resources as fhir
from mappers.context import Context, start_of
from mappers.drugs import Drugs
from mappers.facts import CalledOff
from mappers.meanings import remarks_in

CALLED_OFF = frozenset({"revoked", "cancelled", "not-done"})


def read_called_off(context: Context, drugs: Drugs) -> Iterator[CalledOff]:
    def is_called_off(work: fhir.Clinical) -> bool:
        return work.status.lower() in CALLED_OFF and context.is_patient(work.subject)

    records = context.records
    for order in filter(is_called_off, records.of(fhir.ServiceRequest)):
        meaning = context.work(order.code, order.category)
        stamp = context.stamp_unrecorded(order, order.authored_on)
        yield CalledOff(**stamp, meaning=meaning, remarks=remarks_in(order.note))
    for procedure in filter(is_called_off, records.of(fhir.Procedure)):
        stamp = context.stamp_unrecorded(
            procedure, procedure.performed_date_time or start_of(procedure.performed_period)
        )
        meaning = context.work(procedure.code, ())
        yield CalledOff(
            **stamp, meaning=meaning, remarks=remarks_in(procedure.note, *fhir.each(procedure.status_reason))
        )
    for request in filter(is_called_off, records.of(fhir.MedicationRequest)):
        stamp = context.stamp_unrecorded(request, request.authored_on)
        remarks = remarks_in(request.note, *fhir.each(request.status_reason))
        yield CalledOff(**stamp, meaning=drugs.meaning_of(request), remarks=remarks, is_drug=True)
    for dose in filter(is_called_off, records.of(fhir.MedicationAdministration)):
        stamp = context.stamp_unrecorded(dose, dose.effective_date_time or start_of(dose.effective_period))
        remarks = remarks_in(dose.note, *fhir.each(dose.status_reason))
        yield CalledOff(**stamp, meaning=drugs.meaning_of(dose), remarks=remarks, is_drug=True)
