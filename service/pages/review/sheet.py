"""The review form's rows: what is asked, what was answered, what the chart gives, and what else can be answered."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from mappers.facts import UNDATED
from pathways import PATHWAYS
from pathways.aids import BESIDE
from pathways.assessment import Evidence
from pathways.questions import CONFIRMATIONS, POINTED
from riskmodels.inputs import Input
from service.pages.forms import Field
from service.pages.review import answered
from service.pages.review.draft import Draft
from service.pages.review.pointed import Help, Raised, help_with, raised
from service.pages.review.snapshots import Appraisal
from service.pages.review.statements import Statement, of_evidence

REOPENED = "The chart has an entry that may be newer than this answer, so it is open again."
SUPERSEDED = "The chart has a newer value, which the score uses."
OVERTAKEN = "This cannot count yet: an entry is newer than this page."


@dataclass(frozen=True)
class Row:
    field: Field
    stated: Statement | None = None  # what it is if left alone, where that is no saved answer
    saved: Statement | None = None
    charted: Statement | None = None  # what withdrawing the saved answer would leave, if it differs
    is_withdrawn: bool = False
    remark: str = ""
    findings: Sequence[Raised] = ()  # those that a yes speaks of

    @property
    def is_answered(self) -> bool:
        return bool(self.saved or self.field.typed)


@dataclass(frozen=True)
class Pointed:
    row: Row
    help: Help | None
    aid_rows: list[Row]


@dataclass(frozen=True)
class Sheet:
    questions: Sequence[Row]
    saved: Sequence[Row]
    pointed: Sequence[Pointed] = ()
    known: Sequence[Row] = ()
    more: Sequence[Row] = ()
    unanswered: int = 0


def sheet(draft: Draft, charted: Appraisal, drafted: Appraisal) -> Sheet | None:
    """With no score to fill, it holds only what was answered. None if there is nothing to save or undo."""
    pathway_id, builder = draft.pathway_id, _Rows(draft, charted, drafted)
    rows = {name: builder.row(item) for name, item in PATHWAYS[pathway_id].inputs.items()}
    if not any(found.assessment(pathway_id) and not found.unstable for found in (charted, drafted)):
        entered = [row for row in rows.values() if row.field.typed and not row.saved]
        saved = [row for row in rows.values() if row.saved]
        return Sheet(entered, saved) if entered or saved or charted.unstable else None

    pointed = _take_pointed(rows, drafted, pathway_id) if draft.session.may_answer else []
    # A row that is being answered or withdrawn stays where it is.
    in_hand = {*draft.entries.typed, *draft.withdrawn}
    newly_open = (name for name in (*builder.open_before, *builder.open_after) if name not in in_hand)
    asked = [name for name in dict.fromkeys([*draft.asked, *newly_open]) if name in rows]
    only_if_raised = {*POINTED, *PATHWAYS[pathway_id].aid_questions} - {*CONFIRMATIONS}
    rest = [
        row
        for name, row in rows.items()
        if name not in asked and (row.field.item not in only_if_raised or row.is_answered)
    ]
    known = [row for row in rest if row.stated and not row.saved]
    return Sheet(
        questions=[rows[name] for name in asked],
        saved=[row for row in rest if row.saved],
        pointed=pointed,
        known=sorted(known, key=lambda row: _place(builder.stated.get(row.field.item.name))),
        more=[row for row in rest if not (row.stated or row.saved)],
        unanswered=sum(name in rows for name in builder.open_after),
    )


def _take_pointed(rows: dict[str, Row], drafted: Appraisal, pathway_id: str) -> list[Pointed]:
    """Takes each pointed question that is open or answered out of `rows`, and with it the inputs of its aids."""
    pointed = []
    still_open = {question.name for found in drafted.outcome.assessments for question in found.questions}
    for name in (question.name for question in POINTED):
        if name in rows and rows[name].findings and (name in still_open or rows[name].is_answered):
            help = help_with(drafted, pathway_id, name)
            aid_rows = [rows.pop(asked) for asked in BESIDE[name].asked] if help else []
            pointed.append(Pointed(rows.pop(name), help, aid_rows))
    return pointed


class _Rows:
    def __init__(self, draft: Draft, charted: Appraisal, drafted: Appraisal) -> None:
        id, self._draft, self._now = draft.pathway_id, draft, charted.outcome.time
        self.open_before, self.open_after = charted.open_questions(id), drafted.open_questions(id)
        self.stated, self._taken = charted.values(id), drafted.values(id)
        self._saved = answered.standing(charted, id, draft.session.grant.user)
        self._charted = charted.charted_values(id) if self._saved else {}
        self._readable = charted.workup(id).answers_for_scoring.given
        self._raised = raised(drafted)
        self._given_now, self._still_saved = draft.answers(charted), drafted.saved_answers(id)

    def row(self, item: Input) -> Row:
        name, stated, taken = item.name, self.stated.get(item.name), self._taken.get(item.name)
        is_reopened = bool(self._readable(name)) and _has_lapsed(stated, is_open=name in self.open_before)
        is_assumed = taken is not None and taken.origin == "assumed"
        if taken and is_assumed:
            stated = replace(taken, source="", time=UNDATED)
        blank = "Unchanged" if stated and not (is_reopened or is_assumed) else "Unknown"
        saved, charted = self._saved.get(item), self._worded(item, self._charted.get(name))
        return Row(
            Field(item, self._draft.entries, blank),
            stated=self._worded(item, stated) if stated and stated.origin != "answered" else None,
            saved=saved,
            charted=charted if saved and charted and charted.value != saved.value else None,
            is_withdrawn=name in self._draft.withdrawn,
            remark=self._remark(item, is_reopened=is_reopened),
            findings=self._raised.get(name, ()),
        )

    def _remark(self, item: Input, *, is_reopened: bool) -> str:
        name, stated = item.name, self.stated.get(item.name)
        if item in self._given_now:
            return OVERTAKEN if _has_lapsed(self._taken.get(name), is_open=name in self.open_after) else ""
        if name in self._draft.withdrawn:
            return OVERTAKEN if name in self._still_saved else ""
        if is_reopened:
            return REOPENED
        return SUPERSEDED if self._readable(name) and stated and stated.origin == "charted" else ""

    def _worded(self, item: Input, evidence: Evidence | None) -> Statement | None:
        return of_evidence(item, evidence, self._now) if evidence else None


def _has_lapsed(evidence: Evidence | None, *, is_open: bool) -> bool:
    """Whether an answer no longer counts. A yes that a gate does not accept is still on record."""
    return evidence is None or (is_open and evidence.origin == "answered" and evidence.value is True)


def _place(evidence: Evidence | None) -> int:
    return {"assumed": 0, "absent": 2}.get(evidence.origin, 1) if evidence else 0
