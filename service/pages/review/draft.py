"""The answers in a submitted form that are this clinician's own, and those that it takes back."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

import msgspec

from cards.questionnaire_response import Entry, questionnaire_response
from pathways import PATHWAYS
from pathways.questions import POINTED
from riskmodels.inputs import Input, Value
from service.pages.forms import Entries, read_entries
from service.pages.review.pointed import raised
from service.pages.review.seen import News, Seen, new_sources, unseen, untimed
from service.pages.review.sessions import Session
from service.pages.review.snapshots import Appraisal

# A response that names no finding would clear every one that bears an earlier time.
NO_FINDING = "none"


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
    withdrawn: tuple[str, ...] = ()

    @classmethod
    def submitted(cls, session: Session, pathway_id: str, seen: Seen, form: Mapping[str, str]) -> "Draft":
        items = PATHWAYS[pathway_id].inputs
        entries = read_entries(items.values(), form)
        asked = tuple(dict.fromkeys(name for name in form.get("asked", "").split() if name in items))
        # A new entry may be bad news, so it wins over a tick to withdraw.
        withdrawn = tuple(name for name in items if form.get(f"{name}.withdraw") and name not in entries.typed)
        return cls(session, pathway_id, form["form_key"], seen, entries, asked, withdrawn)

    @property
    def content(self) -> tuple[object, ...]:
        """What makes one press of Save the same as another."""
        return self.form_key, self.entries.by_name, self.withdrawn

    def shown_again(self, form_key: str, seen: Seen) -> "Draft":
        return replace(self, form_key=form_key, seen=seen)

    def news(self, charted: Appraisal) -> News:
        return unseen(self.seen, charted, self.pathway_id, [*self.entries.by_name, *self.withdrawn])

    def answers(self, charted: Appraisal) -> dict[Input, Value]:
        """Repeating what the chart or an earlier answer says is no answer, unless the question is open again."""
        # Another entry in this form may be what opens a pointed one.
        still_open = {*charted.open_questions(self.pathway_id), *(question.name for question in POINTED)}
        stated = charted.values(self.pathway_id)
        return {
            item: value
            for item, value in self.entries.values.items()
            if item.name in still_open or item.name not in stated or stated[item.name].value != value
        }

    def withdrawals(self, charted: Appraisal) -> dict[str, set[str]]:
        """By pathway. An answer that counts here may have been given in another one's form, and is withdrawn there."""
        saved, by_form = charted.saved_answers(self.pathway_id), dict[str, set[str]]()
        for name in self.withdrawn:
            for answer in saved.get(name, ()):
                by_form.setdefault(answer.pathway, set()).add(name)
        return by_form

    def entry(self, charted: Appraisal, *about: object) -> Entry:
        """Dated to when the chart was shown, so that whatever bears a later time reopens the answers."""
        grant, once = self.session.grant, identifier(self.content, about)
        return Entry(once, grant.patient_id, charted.outcome.encounter_id, grant.user, self.seen.time)

    def responses(self, charted: Appraisal) -> list[dict[str, Any]]:
        return self._responses(charted, self._covers(charted))

    def _covers(self, charted: Appraisal) -> set[str]:
        """The findings that stood beside the questions answered, with all the answers in place."""
        agreed = {item for item, value in self.answers(charted).items() if value is True}
        if agreed.isdisjoint(PATHWAYS[self.pathway_id].gate_questions):
            return set()
        beside = raised(charted.with_responses(self._responses(charted, set())))
        findings = (shown.finding for item in agreed for shown in beside.get(item.name, ()))
        unseen_sources = {"", *new_sources(self.seen, charted)}
        return {finding.cited_as for finding in findings if finding.source not in unseen_sources} or {NO_FINDING}

    def _responses(self, charted: Appraisal, covers: set[str]) -> list[dict[str, Any]]:
        answers, withdrawals = {self.pathway_id: self.answers(charted)}, self.withdrawals(charted)
        return [
            questionnaire_response(
                form,
                answers.get(form, {}),
                self.entry(charted, form),
                seen=untimed(self.seen, charted),
                covers=covers,
                withdrawn=withdrawals.get(form, ()),
            )
            for form in PATHWAYS
            if answers.get(form) or form in withdrawals
        ]
