"""The answers in a submitted form that are this clinician's own."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

import msgspec

from cards.questionnaire_response import Entry, questionnaire_response
from pathways import PATHWAYS
from pathways.assessment import Evidence
from riskmodels.inputs import Input, Value
from service.pages.forms import Entries, read_entries
from service.pages.review.seen import Seen, untimed
from service.pages.review.sessions import Session
from service.pages.review.snapshots import Appraisal


def identifier(*content: object) -> UUID:
    """The same for the same content, so that a repeated write is known as one."""
    return UUID(bytes=hashlib.sha256(msgspec.json.encode(content, order="deterministic")).digest()[:16], version=4)


@dataclass(frozen=True)
class Draft:
    session: Session
    pathway_id: str
    form_key: str
    seen: Seen
    entries: Entries
    asked: tuple[str, ...] = ()  # the questions on the page, which keep their places while they are answered

    @classmethod
    def submitted(cls, session: Session, pathway_id: str, seen: Seen, form: Mapping[str, str]) -> "Draft":
        items = PATHWAYS[pathway_id].inputs
        asked = tuple(dict.fromkeys(name for name in form.get("asked", "").split() if name in items))
        return cls(session, pathway_id, form["form_key"], seen, read_entries(items.values(), form), asked)

    def shown_again(self, form_key: str, seen: Seen) -> "Draft":
        return replace(self, form_key=form_key, seen=seen)

    def answers(self, charted: Appraisal) -> dict[Input, Value]:
        """Repeating what the chart or an earlier answer says is no answer, unless the question is open again."""
        assessment = charted.assessment(self.pathway_id)
        still_open = {question.name for question in assessment.questions} if assessment else set()
        stated = standing_values(charted, self.pathway_id)
        return {
            item: value
            for item, value in self.entries.values.items()
            if item.name in still_open or item.name not in stated or stated[item.name].value != value
        }

    def entry(self, charted: Appraisal) -> Entry:
        """Dated to when the chart was shown, so that whatever bears a later time reopens the answers."""
        grant, once = self.session.grant, identifier(self.form_key, self.entries.by_name)
        return Entry(once, grant.patient_id, charted.outcome.encounter_id, grant.user, self.seen.time)

    def response(self, charted: Appraisal) -> dict[str, Any] | None:
        answers = self.answers(charted)
        if not answers:
            return None
        return questionnaire_response(self.pathway_id, answers, self.entry(charted), untimed(self.seen, charted))


def standing_values(appraisal: Appraisal, pathway_id: str) -> dict[str, Evidence]:
    """What each input is taken to be, also where the pathway has fallen silent or leaves a model out."""
    workup, assessment = appraisal.workup(pathway_id), appraisal.assessment(pathway_id)
    found = {name: evidence for name in workup.pathway.inputs if (evidence := workup.evidence(name))}
    return found | (assessment.inputs if assessment else {})
