"""The top of the review page: the card's own words, and the figures and pictures behind them."""

from dataclasses import dataclass

from cards import detail
from cards.wording import WORDINGS
from pathways.assessment import Assessment, Gate
from riskmodels.inputs import as_span
from riskmodels.model import Model
from service.pages import pictures
from service.pages.figures import Figure, figures
from service.pages.pictures.gauge import Gauge
from service.pages.review.snapshots import Appraisal

BANDS = {
    "low": "Low risk",
    "indeterminate": "Not settled",
    "raised": "Raised risk",
    "concern": "Serious finding",
    "unstable": "Unstable",
    "estimate": "Estimate",
}


@dataclass(frozen=True)
class Verdict:
    assessment: Assessment
    tone: str
    badge: str
    summary: str
    paragraphs: list[str]  # Markdown
    gauge: Gauge | None
    failed: list[Gate]
    passed: list[Gate]
    pictures: list[pictures.Picture]
    other_scores: list[tuple[Model, list[Figure]]]


def badge(assessment: Assessment) -> tuple[str, str]:
    """A tone and its words. A low score that a gate blocks must not look like leave to go."""
    if assessment.band == "low" and assessment.blockers:
        return "blocked", "Not ready for discharge"
    return assessment.band, BANDS[assessment.band]


def verdict(assessment: Assessment, appraisal: Appraisal) -> Verdict:
    wording = WORDINGS[assessment.pathway](assessment, appraisal.outcome)
    # The gates and the inputs have sections of their own.
    elsewhere = (detail.blockers(assessment), "")
    paragraphs = [text for text in wording.paragraphs if text not in elsewhere and not text.startswith("**Inputs**")]
    has_score = assessment.band not in ("concern", "unstable")
    lead = next(iter(assessment.models.values()))
    threshold = assessment.threshold
    failed = [gate for gate in assessment.gates if gate.findings]
    return Verdict(
        assessment,
        *badge(assessment),
        summary=wording.summary,
        paragraphs=paragraphs,
        gauge=pictures.gauge(lead, assessment.results[lead.id], threshold) if threshold and has_score else None,
        failed=sorted(failed, key=lambda gate: min(map(assessment.findings.index, gate.findings))),
        passed=[gate for gate in assessment.gates if not gate.findings],
        pictures=pictures.for_review(assessment, appraisal.workup(assessment.pathway)),
        other_scores=_other_scores(assessment, appraisal) if assessment.pathway == "chest-pain" else [],
    )


def _other_scores(assessment: Assessment, appraisal: Appraisal) -> list[tuple[Model, list[Figure]]]:
    """Where the site's rule or a finding says stay, another score's "low risk" would only mislead."""
    found = []
    for id, result in list(assessment.results.items())[1:]:
        model, shown = assessment.models[id], figures(assessment.models[id], result)
        alarming = (
            id == "acs-logistic" and as_span(result.outputs["risk"]).low >= appraisal.case.limits.infarction_risk_from
        )
        if assessment.band in ("concern", "raised") and not alarming:
            shown = [figure for figure in shown if figure.name == "points"]
        if shown := [figure for figure in shown if figure.name != "band"]:
            found.append((model, shown))
    return found
