"""The gate on whatever is not routine, and that no other gate judges."""

from mappers.facts import DAY, YEAR
from mappers.queries import Need
from pathways.engine.gate import Gate
from pathways.gates.unexplained import (
    asides,
    called_off,
    care,
    earlier,
    history,
    indications,
    measurements,
    results,
    vital_signs,
)
from pathways.limits import LIMITS
from pathways.questions import FINDINGS_EXPLAINED
from pathways.sources import DOSES, DRUG_LISTS, ORDERS, PROCEDURES, REPORTS, SURVEYS, observed

UNEXPLAINED_FINDING = Gate(
    code="unexplained-finding",
    title="Nothing unexplained",
    rules=(
        "Notable: a result, under any code or none, is flagged or outside its range, and beyond its tolerance.",
        "Notable: a laboratory number, or any under a name that we do not know, has no range, flag or tolerance.",
        "Notable: prenatal care or a prenatal vitamin is charted, with no negative pregnancy test since.",
        "Notable: a result, a nurse's entry, or a note on a vital sign, a diagnosis, a dose, an order or a procedure "
        "is in words that are not on the routine list.",
        "Notable: this visit has an allergic reaction, an answer in another form that is not routine, or an entry of a "
        "type that we do not interpret, such as a care plan. So is a document of the last days, and such an entry of "
        "any age that names a heart disease. Such entries are seen only if the EHR sends them.",
        "Notable: a note on a home drug, or the reason why a drug was stopped or a value is absent, was written in "
        "this visit in words that are not routine.",
        "Notable: a scan, a test of the heart, a D-dimer, a consult or a procedure that is not routine was called off, "
        "and nothing of that name took its place; or anything was called off for a reason that is not routine.",
        "Notable: the open visit has a bed planned, or a disposition, that is not the emergency department or home. So "
        "is the highest level of triage, a move to resuscitation, and a sentence in one of the visit's extensions.",
        "Notable: the reason for a test or a treatment, or a detail of a diagnosis, is no harmless complaint.",
        "Notable: the patient took a dose of a drug that is not routine in the day before arrival.",
        "Notable: a note on an active diagnosis of any age speaks of the aorta, a valve or the coronary arteries.",
        "Notable: a report of the last days is not plainly normal, whatever it is of.",
        "Notable: a test of the heart is charted as measurements with no report, and one is not routine or has no "
        "range. So is a recent test of the heart whose report we cannot read.",
        "Notable: a home drug was begun in the last days, or a gene test found a variant.",
        "Notable: a drug given or ordered is not routine, the pathway's own, or a home drug by its usual route.",
        "Notable: a procedure or an order of this visit is not routine, or the pathway's own treatment.",
        "Notable, if recent: a procedure that is not routine, a hospital stay, childbirth, a new problem that is "
        "neither harmless nor minor, an abnormal cardiac test, two acute visits, or one for the same complaint.",
        "Notable, at any age: a test of the heart that is not plainly normal, an ECG with a serious term, or a scan "
        "that speaks of a clot, the aorta, a valve or the coronary arteries. So is a low ejection fraction "
        "within a year.",
        "Serious: a report of the day before the visit names a serious finding, or a recent one names a clot or a "
        "dissection.",
        "Notable: a vital sign broke a limit, an entry was not routine, or a rescue drug was given, in the day before "
        "arrival; or a result of the last days was critical, beyond a limit or in words that are not routine, and "
        "has not been repeated.",
        f"Notable, in the history: {', '.join(history.NOTABLE)}; cancer under treatment.",
    ),
    checks=(
        results.abnormal_results,
        results.abnormal_comments,
        results.underweight,
        results.possible_pregnancy,
        vital_signs.fast_without_af,
        vital_signs.low_mean_pressure,
        vital_signs.unequal_arms,
        vital_signs.drop_on_standing,
        care.drugs,
        care.repeated_doses,
        care.procedures_and_orders,
        care.taken_just_before,
        care.new_at_home,
        called_off.called_off,
        asides.remarks,
        asides.drug_remarks,
        asides.on_the_visit,
        indications.indications,
        asides.other_entries,
        history.notable_history,
        history.recent_care,
        history.new_problems,
        history.repeated_visits,
        earlier.earlier_reports,
        earlier.earlier_cardiac_results,
        earlier.late_results,
        earlier.lasting_remarks,
        earlier.before_arrival,
        measurements.measurements,
        history.notable_for_the_pathway,
    ),
    needs=(
        *DRUG_LISTS,
        DOSES,
        ORDERS,
        PROCEDURES,
        REPORTS,
        SURVEYS,
        Need("Observation", category="laboratory", look_back=LIMITS["recent_days"].most * DAY),
        observed("troponin_t", "troponin_i", "qtc", look_back=history.LONGEST_RECENT),
        observed("lvef", "genetic_variant", look_back=YEAR),
    ),
    questions=(FINDINGS_EXPLAINED,),
)
