"""The gate on drugs that this patient's heart should not have."""

from collections.abc import Iterator

from mappers.facts import Fact
from pathways import harms
from pathways.assessment import Finding
from pathways.engine.gate import Gate
from pathways.engine.workup import Workup
from pathways.questions import FINDINGS_EXPLAINED
from pathways.record.case import Case
from pathways.record.medicines import doses_in_visit, is_taken_at_home, ordered_in_visit
from pathways.record.picking import of_kind
from pathways.sources import DOSES, DRUG_LISTS


def harmful_drugs(workup: Workup) -> Iterator[Finding]:
    case = workup.case
    for harm in [harm for harm in harms.HARMS if harm.drugs & case.work_concepts]:
        verb, drugs = _use_of(case, harm.drugs)
        if not drugs or (hazard := harm.find(case)) is None:
            continue
        drug = max(drugs, key=lambda drug: drug.charted)
        text = f"{verb} {harms.describe(harm, drug, hazard)}"
        if hazard.is_sure:
            yield Finding(text, True, drug.source)
        else:
            since = max(drug.charted, hazard.entry.charted)
            yield Finding(text, source=drug.source, settled_by=(FINDINGS_EXPLAINED.name,), since=since)


def _use_of(case: Case, kinds: frozenset[str]) -> tuple[str, list[Fact]]:
    if given := of_kind(doses_in_visit(case), kinds):
        return "given", [*given]
    if ordered := [order for order in ordered_in_visit(case, kinds) if order.status not in ("stopped", "held")]:
        return "ordered", [*ordered]
    return "takes", [drug for drug in of_kind(case.drugs, kinds) if is_taken_at_home(case, drug) is not False]


HARMFUL_DRUG = Gate(
    code="harmful-drug",
    title="Drugs that would harm",
    rules=(
        "Serious, if given, ordered or taken: diltiazem or verapamil with a low ejection fraction; an AV-nodal blocker "
        "with AF and pre-excitation; a direct anticoagulant with a mechanical valve.",
        "Notable: the same, where the chart shows only an old ejection fraction or a weak ventricle in words, "
        "pre-excitation in an ECG's text, mitral stenosis, or a prosthetic valve of unknown kind.",
    ),
    checks=(harmful_drugs,),
    needs=(*DRUG_LISTS, DOSES, *harms.NEEDS),
    questions=(FINDINGS_EXPLAINED,),
)
