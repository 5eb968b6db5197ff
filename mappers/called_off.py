"""Work that was called off. It did not happen, but that it was wanted, and why it was not done, can matter."""

from collections.abc import Iterator
from typing import TypeVar

from mappers import resources as fhir
from mappers.context import Context, start_of
from mappers.drugs import Drugs
from mappers.facts import CalledOff, Stamp
from mappers.meanings import notes_and_reasons, remarks_in

WorkT = TypeVar("WorkT", fhir.ServiceRequest, fhir.Procedure, fhir.MedicationRequest, fhir.MedicationAdministration)
CALLED_OFF = frozenset({"revoked", "cancelled", "not-done"})


def read_called_off(context: Context, drugs: Drugs) -> Iterator[CalledOff]:
    def called_off(view: type[WorkT]) -> list[WorkT]:
        listed = context.records.of(view)
        return [work for work in listed if work.status.lower() in CALLED_OFF and context.is_patient(work.subject)]

    for order in called_off(fhir.ServiceRequest):
        meaning = context.work(order.code, order.category)
        stamp = _stamp(context, order, order.authored_on)
        yield CalledOff(**stamp, meaning=meaning, remarks=remarks_in(order.note))
    for procedure in called_off(fhir.Procedure):
        stamp = _stamp(context, procedure, procedure.performed_date_time or start_of(procedure.performed_period))
        meaning = context.work(procedure.code, ())
        yield CalledOff(**stamp, meaning=meaning, remarks=notes_and_reasons(procedure))
    for request in called_off(fhir.MedicationRequest):
        stamp = _stamp(context, request, request.authored_on)
        remarks = notes_and_reasons(request)
        yield CalledOff(**stamp, meaning=drugs.meaning_of(request), remarks=remarks, is_drug=True)
    for dose in called_off(fhir.MedicationAdministration):
        stamp = _stamp(context, dose, dose.effective_date_time or start_of(dose.effective_period))
        remarks = notes_and_reasons(dose)
        yield CalledOff(**stamp, meaning=drugs.meaning_of(dose), remarks=remarks, is_drug=True)


def _stamp(context: Context, work: fhir.Clinical, when: str) -> Stamp:
    """A date that cannot be read is no damage here, since the work never happened."""
    return context.stamp_unrecorded(work, when if context.times[when] else "")
