"""Summaries that the pathways with gates share: a finding comes before any score."""

from cards import detail
from cards.detail import Wording
from cards.text import summary
from pathways.assessment import Assessment, Outcome
from pathways.phrases import some_of


def leading(texts: list[str]) -> str:
    """The first, and how many follow."""
    return texts[0] + (f", plus {len(texts) - 1} more" if len(texts) > 1 else "")


def first_blocker(assessment: Assessment) -> str:
    return leading(list(dict.fromkeys(finding.text for finding in assessment.findings)))


def unstable(subject: str, assessment: Assessment, outcome: Outcome) -> Wording:
    return Wording(
        summary(
            f"{subject}, unstable: {some_of(assessment.reasons, 2)}",
            ". Assess now; no risk score applies",
            ". Assess now",
        ),
        (detail.blockers(assessment), detail.missing(assessment, outcome, ())),
    )


def overriding_summary(subject: str, assessment: Assessment) -> str | None:
    """For a serious finding, or a chart too incomplete for a score to lead."""
    if assessment.band == "concern":
        serious = [finding.text for finding in assessment.findings if finding.serious]
        return summary(
            f"{subject}: {leading(list(dict.fromkeys([*assessment.reasons, *serious])))}", ". Not for early discharge"
        )
    gaps = [gate.findings for gate in assessment.gates if gate.code == "incomplete-chart" and gate.findings]
    if gaps and assessment.band != "raised":
        return summary(f"{subject}: chart incomplete, so discharge is not assessed: {gaps[0][0].text}")
    return None
