"""What stands beside a pointed question: the findings that raise it, and the rules that help to answer it."""

from dataclasses import dataclass

from cards.figures import figures
from cards.text import one_line, sentence
from pathways.aids import Aid, aids_for
from pathways.assessment import Finding
from pathways.phrases import some_of
from service.pages.review.snapshots import Appraisal
from service.pages.review.statements import Statement, of_evidence

LONGEST_REPORT = 6000
MOST_NEEDS = 3


@dataclass(frozen=True)
class Raised:
    finding: Finding
    is_explained: bool
    report: str  # the whole of it, where the finding quotes only a part


@dataclass(frozen=True)
class WorkedAid:
    title: str
    result: str
    meaning: str


@dataclass(frozen=True)
class Help:
    aids: list[WorkedAid]
    charted: dict[str, Statement]  # by label: what they take from the chart, and ask of nobody


def raised(appraisal: Appraisal) -> dict[str, list[Raised]]:
    """By question. One answer serves every pathway of the visit, so the findings are those of them all."""
    studies = appraisal.case.studies
    reports = {study.entry.source: study.text for study in (*studies.in_words("ecg"), *studies.in_words("imaging"))}
    found: dict[str, dict[tuple[str, str], Raised]] = {}
    for assessment in appraisal.outcome.assessments:
        explained = assessment.explained
        for finding in (*assessment.findings, *explained):
            if finding.since is not None:
                report = one_line(reports.get(finding.source, ""), LONGEST_REPORT)
                shown = Raised(finding, finding in explained, "" if report.rstrip(".") in finding.text else report)
                for question in finding.settled_by:
                    found.setdefault(question, {})[finding.text, finding.cited_as] = shown
    # In an order that an answer does not change.
    return {question: [each[key] for key in sorted(each)] for question, each in found.items()}


def help_with(appraisal: Appraisal, pathway_id: str, question: str) -> Help | None:
    """None beside a serious finding, which none of these rules allows for."""
    workup, now = appraisal.workup(pathway_id), appraisal.outcome.time
    aids = aids_for(workup, question)
    if not aids or any(found.band == "concern" for found in appraisal.outcome.assessments):
        return None
    asked = {item.name for item in workup.pathway.aid_questions}
    charted = {
        aid.model.inputs[name].label: of_evidence(aid.model.inputs[name], evidence, now)
        for aid in aids
        for name, evidence in aid.inputs.items()
        if name not in asked and evidence.source
    }
    return Help(list(map(_worked, aids)), charted)


def _worked(aid: Aid) -> WorkedAid:
    model, result, values = aid.model, aid.result, {name: evidence.value for name, evidence in aid.inputs.items()}
    lead = figures(model, result)[0]
    lines = [f"{sentence(reason)}." for reason in model.reasons(values)]
    if advice := model.advise(values, result):
        lines.append(advice.text)
    elif result.open:
        lines.append(f"It needs: {some_of([model.inputs[name].label for name in result.open], MOST_NEEDS)}.")
    stated = f"{lead.value} {lead.label}" if model.outputs[lead.name].kind == "points" else lead.value
    return WorkedAid(model.title, sentence(stated), " ".join([*lines, *result.notes]))
