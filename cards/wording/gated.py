"""Summaries that the pathways with gates share: a finding comes before any score."""

from cards import detail
from cards.detail import Wording
from cards.text import sentence, summary
from pathways.assessment import Assessment, Outcome
from pathways.phrases import some_of

PRESSING = ("incomplete-chart", "heart-rate", "blood-pressure", "oxygen", "breathing", "temperature")


def leading(texts: list[str], most: int = 1) -> str:
    """The first, and how many follow."""
    return "; ".join(texts[:most]) + (f", plus {len(texts) - most} more" if len(texts) > most else "")


def first_blocker(assessment: Assessment) -> str:
    return leading(list(dict.fromkeys(finding.text for finding in assessment.findings)))


def pressing(assessment: Assessment) -> list[str]:
    """What needs attention whether or not discharge is in question, as endings for a summary."""
    return [
        f". {sentence(finding.text)}" for gate in assessment.gates if gate.code in PRESSING for finding in gate.findings
    ]


def unstable(subject: str, assessment: Assessment, outcome: Outcome) -> Wording:
    urgent = [f". {sentence(finding.text)}" for finding in assessment.findings if finding.urgent]
    endings = (
        *(f"{text}. Assess now" for text in urgent[:1]),
        *urgent[:1],
        ". Assess now; no risk score applies",
        ". Assess now",
    )
    return Wording(
        summary(f"{subject}, unstable: {some_of(assessment.reasons, 2)}", *endings),
        (detail.blockers(assessment), detail.missing(assessment, outcome, ())),
    )


def overriding_summary(subject: str, assessment: Assessment) -> str | None:
    """For a serious finding, or a chart too incomplete for a score to lead."""
    if assessment.band == "concern":
        serious = [f.text for f in assessment.findings if f.serious and not f.text.startswith(assessment.reasons)]
        urgent = "ST elevation" in assessment.reasons or any(finding.urgent for finding in assessment.findings)
        texts = list(dict.fromkeys([*assessment.reasons, *serious]))
        advice = ". Assess now" if urgent else ". Not for early discharge"
        # Two where they fit, since the first in our order need not be the worst.
        leads = (f": {leading(texts, most)}" for most in (2, 1))
        return summary(subject, *(lead + advice for lead in leads), f": {texts[0]}"[:120])
    gaps = [gate.findings for gate in assessment.gates if gate.code == "incomplete-chart" and gate.findings]
    if gaps and assessment.band != "raised":
        return summary(f"{subject}: chart incomplete, so discharge is not assessed: {gaps[0][0].text}")
    return None
