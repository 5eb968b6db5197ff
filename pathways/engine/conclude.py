"""From the scores of the acute pathways that apply, through their gates, to a discharge suggestion."""

from collections.abc import Iterable
from functools import cache
from itertools import filterfalse

from msgspec.structs import replace

from pathways.assessment import Assessment, Finding, GateResult
from pathways.engine.gate import Gate
from pathways.engine.workup import Round, Workup
from pathways.gates.completeness import unreadable_results
from pathways.gates.limits import findings_at, instability
from pathways.record.bedside import bedside
from riskmodels.inputs import Input


def conclude(round: Round) -> list[Assessment]:
    workups = [round.workups[pathway.id] for pathway in round.acute]
    round.on_their_own = {workup.pathway.id: _on_its_own(workup) for workup in workups}
    return [_decide(workup, round.on_their_own[workup.pathway.id]) for workup in workups]


def _run(workup: Workup, gates: Iterable[Gate]) -> list[GateResult]:
    results = []
    beyond_answering: set[str] = set()
    for gate in gates:
        if not (every := findings_at(gate, workup)):
            results.append(_passed(gate, untested=not gate.is_tested(workup)))
            continue
        # What one gate holds against the patient for good, a later one need not ask about.
        found = [f for f in every if not (f.settled_by and f.about in beyond_answering)]
        beyond_answering.update(finding.about for finding in found if finding.about and not finding.settled_by)
        explained = tuple(filter(workup.is_explained, found))
        standing = tuple(filterfalse(set(explained).__contains__, found) if explained else found)
        results.append(
            GateResult(gate.code, gate.title, standing, not gate.is_tested(workup), gate.pressing, explained)
        )
    return results


@cache
def _passed(gate: Gate, *, untested: bool) -> GateResult:
    return GateResult(gate.code, gate.title, (), untested, gate.pressing)


def _on_its_own(workup: Workup) -> Assessment:
    pathway = workup.pathway
    assessment = pathway.conclude(workup)
    if not pathway.gates:
        return assessment
    gates = _run(workup, (gate for gate in pathway.gates if not gate.compares_pathways))
    findings = [finding for gate in gates for finding in gate.findings]
    assessment = replace(
        assessment,
        met=assessment.met or (next(iter(assessment.models)) if assessment.band == "low" else ""),
        gates=tuple(gates),
        unreadable=(*unreadable_results(workup.case, findings), *assessment.unreadable),
        bedside=bedside(workup.case),
    )
    signs = instability(workup)
    if signs or assessment.band == "unstable":
        reasons = (*signs, *(assessment.reasons if assessment.band == "unstable" else ()))
        # A pressure of 90 lowers some scores. No figure is safe to show for such a patient.
        return _warning(replace(assessment, band="unstable", reasons=reasons, results={}, unknown=()), ())
    if assessment.band == "concern":
        return _warning(assessment, ())
    if serious := [finding for finding in findings if finding.serious]:
        may_be_overruled = serious if all(finding.settled_by for finding in serious) else []
        return _warning(replace(assessment, band="concern", reasons=()), _settling(workup, may_be_overruled))
    if assessment.is_open:
        return replace(
            assessment, questions=tuple(dict.fromkeys((*assessment.questions, *_settling(workup, findings))))
        )
    return assessment


def _warning(assessment: Assessment, questions: tuple[Input, ...]) -> Assessment:
    return replace(assessment, warning=True, met="", next_troponin=None, questions=questions)


def _settling(workup: Workup, findings: Iterable[Finding]) -> tuple[Input, ...]:
    """Where either of two would clear a finding, and one is needed anyway, the other is not asked."""
    choices = [finding.settled_by for finding in findings if finding.settled_by]
    needed = {names[0] for names in choices if len(names) == 1}
    asked = (next((name for name in names if name in needed), names[0]) for names in choices)
    return tuple(workup.pathway.inputs[name] for name in dict.fromkeys(asked))


def _decide(workup: Workup, assessment: Assessment) -> Assessment:
    pathway, case = workup.pathway, workup.case
    if not pathway.gates:
        return assessment
    last = _run(workup, (gate for gate in pathway.gates if gate.compares_pathways))
    results = {result.code: result for result in (*assessment.gates, *last)}
    gates = tuple(results[gate.code] for gate in pathway.gates)
    holds = bool(assessment.met) and not any(gate.findings for gate in gates)
    assessment = replace(assessment, gates=gates, holds=holds, discharge=holds and case.moment.user_is_clinician)
    if holds and (met := assessment.met) in assessment.extras:
        # A rule that counts on the gates has a result only once they are passed.
        models, scores = {met: case.options.models[met]}, {met: assessment.extras[met]}
        assessment = replace(assessment, models=assessment.models | models, results=assessment.results | scores)
    return assessment
