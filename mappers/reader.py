"""Records → a chart."""

from math import inf
from typing import Literal

from mappers import resources as fhir
from mappers.allergies import read_allergies
from mappers.answers import pathway_of, read_answers
from mappers.asides import read_asides
from mappers.called_off import read_called_off
from mappers.chart import Chart
from mappers.conditions import read_condition
from mappers.context import Charted, Context, source_of, start_of
from mappers.decoding import Damaged
from mappers.drugs import Drugs, is_draft
from mappers.encounters import in_context, read_encounter
from mappers.facts import DAY, UNDATED, Damage, Reading, Report
from mappers.meanings import NO_MEANING
from mappers.modifiers import has_modifier
from mappers.observations import Observations
from mappers.queries import SURVEYS
from mappers.readings import salvage_observation
from mappers.records import ChartError, Records, Supply
from mappers.terminology import Terminology
from mappers.times import NO_TIME, Times, days
from mappers.work import contained_results, read_order, read_procedure, read_reports
from mappers.zones import chart_zone, zone_to_the_east

SEXES: dict[str, Literal["female", "male"]] = {"female": "female", "male": "male"}
# Without one of these fields we cannot tell what an entry says, or whether it counts.
DEFINING_FIELDS = (
    "code",
    "status",
    "subject",
    "verification",
    "class",
    "medication",
    "reason",
    "conclusionCode",
    "modifier",
)
WHY_FIELDS = frozenset({"statusReason", "reasonCode", "reasonReference"})  # they define only a visit
TIME_FIELDS = ("effective", "onset", "performed", "period", "authored", "recorded", "issued", "encounter", "context")


def read_chart(
    records: Records, terminology: Terminology, patient_id: str | None = None, horizon: float | None = None
) -> Chart:
    """Nothing can have been charted after `horizon`. It serves only to guess at a zone that nobody has named."""
    patient = _patient(records, patient_id)
    chart = _read(Context(records, terminology, patient, chart_zone(records, terminology.options)), patient)
    if horizon is not None and chart.zoneless_times and (zone := zone_to_the_east(chart.zone, _leads(chart, horizon))):
        return _read(Context(records, terminology, patient, zone), patient)
    return chart


def _leads(chart: Chart, horizon: float) -> list[float]:
    """How far ahead the zoneless entries seem to be. Read as UTC, the last hour in Berlin has not yet happened."""
    results: list[Reading | Report] = [*chart.observations.between(horizon - DAY), *chart.reports]
    entries = (*chart.encounters, *chart.diagnoses, *chart.doses, *chart.orders, *results)
    times = {entry.time for entry in entries}.intersection(chart.zoneless_times)
    return [time - horizon for time in (*times, *(r.issued for r in results if r.time in times))]


def _read(context: Context, patient: fhir.Patient) -> Chart:
    records = context.records
    # Encounters come first, since they date whatever has no date of its own.
    encounters = list(filter(None, (read_encounter(context, encounter) for encounter in records.of(fhir.Encounter))))
    # Then answers, which can say when an entry with no time of day had been charted.
    answers = [a for response in records.of(fhir.QuestionnaireResponse) for a in read_answers(context, response)]
    salvaged = [resource for damaged in records.damaged if (resource := _note_damage(context, damaged))]
    contained = [
        result for report in records.of(fhir.DiagnosticReport) for result in contained_results(context, report)
    ]
    drugs = Drugs(context)
    requests = records.of(fhir.MedicationRequest)
    listed = [
        *map(drugs.read_statement, records.of(fhir.MedicationStatement)),
        *(drugs.read_request(request) for request in requests if not is_draft(request)),
    ]
    orders = [
        *(read_order(context, order) for order in records.of(fhir.ServiceRequest)),
        *(read_order(context, order, signing=True) for order in records.draft_orders),
    ]
    supply = {kind: records.supply(kind) for kind in fhir.VIEWS}
    # Nursing scores are among the Observations, unless a query for them was answered apart.
    supply[SURVEYS] = records.supply(SURVEYS) if records.is_marked(SURVEYS) else Supply.RECEIVED
    merged = any(link.type == "replaced-by" for link in patient.link)
    if merged:
        supply["Patient"] = Supply.FAILED
    try:
        born = days(patient.birth_date.partition("T")[0])
    except ValueError:
        born = None
    _note_modifiers(context, patient)
    is_zone_guessed = not context.terminology.options.time_zone
    return Chart(
        patient_id=patient.id,
        sex=SEXES.get(context.sex),
        born=born,
        died=_died(context, patient),
        merged=merged,
        zone=context.zone,
        supply=supply,
        encounters=in_context([encounter for encounter in encounters if not encounter.planned]),
        planned_encounters=[encounter for encounter in encounters if encounter.planned],
        diagnoses=[found for condition in records.of(fhir.Condition) for found in read_condition(context, condition)],
        observations=Observations(context, [*records.of(fhir.Observation), *salvaged, *contained]),
        drugs=list(filter(None, listed)),
        drafted_drugs=list(filter(None, map(drugs.read_request, filter(is_draft, requests)))),
        signing_drugs=list(filter(None, map(drugs.read_request, records.draft_drugs))),
        allergies=read_allergies(context),
        doses=list(filter(None, map(drugs.read_dose, records.of(fhir.MedicationAdministration)))),
        procedures=list(filter(None, (read_procedure(context, procedure) for procedure in records.of(fhir.Procedure)))),
        orders=list(filter(None, orders)),
        called_off=list(read_called_off(context, drugs)),
        reports=read_reports(context),
        answers=answers,
        asides=read_asides(context, patient),
        seen_at=context.seen_at,
        damage=sorted(context.damage, key=lambda damage: damage.source),
        zoneless_times=list(context.times.zoneless) if is_zone_guessed else [],
        has_zoned_times=is_zone_guessed and context.times.has_zoned,
    )


def _patient(records: Records, patient_id: str | None) -> fhir.Patient:
    patients = {patient.id: patient for patient in records.of(fhir.Patient)}
    if patient_id is not None:
        if patient_id not in patients:
            raise ChartError("the chart holds no Patient with that id")
        return patients[patient_id]
    if len(patients) != 1:
        raise ChartError(
            f"the Bundle holds {len(patients) or 'no'} Patient resources, and must hold one patient's chart"
        )
    return patients.popitem()[1]


def _died(context: Context, patient: fhir.Patient) -> float:
    if not patient.deceased_date_time:
        return UNDATED if patient.deceased_boolean else inf
    return (Times(context.zone)[patient.deceased_date_time] or NO_TIME)[1]


def _note_damage(context: Context, damaged: Damaged) -> fhir.Observation | None:
    """Records what was lost, with its date where that survived. Returns what is left of an Observation."""
    resource, lost = damaged.resource, damaged.lost
    if isinstance(resource, fhir.Patient | fhir.Encounter) and lost == {"extension"}:  # FHIR lets a reader ignore those
        return None
    if resource is None:
        context.damage.add(Damage(source="an entry", meaning=NO_MEANING, kind="", classified=False))
        return None
    if isinstance(resource, fhir.Clinical | fhir.Observation) and not context.counts(resource):
        return None
    if isinstance(resource, fhir.QuestionnaireResponse) and not pathway_of(resource) and "questionnaire" not in lost:
        return None
    time_lost = any(name.startswith(TIME_FIELDS) for name in lost)
    if isinstance(resource, fhir.Observation) and not time_lost:
        return salvage_observation(context, resource, lost)

    kind = type(resource).__name__
    if isinstance(resource, fhir.Clinical) and not time_lost:
        stamp = context.stamp(resource, _any_time(resource))
        defining = lost if isinstance(resource, fhir.Encounter) else lost - WHY_FIELDS
        classified = not any(name.startswith(DEFINING_FIELDS) for name in defining)
        context.damage.add(Damage(**stamp, meaning=NO_MEANING, kind=kind, classified=classified))
    else:
        context.damage.add(Damage(source=source_of(resource), meaning=NO_MEANING, kind=kind, classified=False))
    return resource if isinstance(resource, fhir.Observation) else None


def _note_modifiers(context: Context, patient: fhir.Patient) -> None:
    """A modified answer is asked for again, and a Medication speaks only through the entries that use it."""
    if (url := context.modifier_of(patient)) is not None:
        source = source_of(patient)
        context.damage.add(Damage(source=source, meaning=NO_MEANING, kind="Patient", classified=False, modifier=url))
    records = context.records
    # Results are most of a chart, so those that cannot bear one are passed over without a call.
    entries: list[Charted] = [o for o in records.of(fhir.Observation) if o.modifier_extension or o.component]
    for view in fhir.VIEWS.values():
        if issubclass(view, fhir.Clinical) and view is not fhir.QuestionnaireResponse:
            entries += records.of(view)
    for entry in filter(has_modifier, entries):
        if (url := context.modifier_of(entry)) is not None and context.counts(entry):
            # An earlier result drops out of the history, where a gate may then miss it.
            is_lost = isinstance(entry, fhir.Observation) and bool(context.meaning(entry.code).measure)
            kind, stamp = type(entry).__name__, context.stamp(entry, _any_time(entry))
            context.damage.add(Damage(**stamp, meaning=NO_MEANING, kind=kind, classified=not is_lost, modifier=url))


def _any_time(resource: Charted) -> str:
    """The newest of its dates, as far as text can be compared."""
    values = [getattr(resource, name) for name in resource.__struct_fields__ if name.startswith(TIME_FIELDS)]
    texts = [start_of(value) if isinstance(value, fhir.Period) else value for value in values]
    return max((text for text in texts if isinstance(text, str)), default="")
