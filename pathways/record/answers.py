"""The clinician's answers that hold for one pathway now."""

from collections.abc import Iterable, Mapping
from math import inf

from mappers.facts import DAY, UNDATED, Answer, Fact
from pathways.assessment import Evidence, Finding
from pathways.questions import REOPENED_BY
from pathways.record.case import Case
from pathways.record.picking import latest, of_kind
from riskmodels.inputs import Input, InputError, Value

# Answers about a planned operation or a device outlast a visit.
STANDING_FOR = 30 * DAY


def holding(case: Case, pathway: str, *, standing: bool) -> list[Answer]:
    """A withdrawal reaches only its own form, and only the answers that surely came before it."""
    given = on_record(case, pathway, standing=standing)
    withdrawals = [answer for answer in given if answer.withdraws]
    return [
        answer
        for answer in given
        if not answer.withdraws and not any(w.name == answer.name and answer.until < w.time for w in withdrawals)
    ]


def on_record(case: Case, pathway: str, *, standing: bool) -> list[Answer]:
    """Withdrawals too, and what they took back. With no clock, an answer counts whatever its time."""
    given = case.chart.answers if case.moment.time is None else case.known(case.chart.answers)
    given = [answer for answer in given if answer.pathway == pathway]
    visit = case.visit
    if standing:
        return [answer for answer in given if case.within(answer, STANDING_FOR)]
    # Without the Encounter itself, only its time can place an answer.
    return [a for a in given if (a.encounter in visit.encounters if a.encounter and visit.id else visit.holds(a))]


class Answers:
    def __init__(
        self, case: Case, given: Iterable[Answer], inputs: Mapping[str, Input], favorable: Mapping[str, Value]
    ) -> None:
        self._case = case
        self._favorable = favorable if case.moment.best_case else {}
        self._newest: dict[str, Evidence] = {}
        self._last_news: dict[str, float] = {}
        self.unreadable: list[Input] = []
        self.by_name: dict[str, list[Answer]] = {}
        for answer in given:
            if answer.name in inputs:
                self.by_name.setdefault(answer.name, []).append(answer)
        for name, answers in self.by_name.items():
            newest = latest(answers)
            values = {checked(inputs[name], answer.value) for answer in newest}
            # Two answers at one time that disagree are no answer.
            if len(values) > 1 or (value := values.pop()) is None:
                self.unreadable.append(inputs[name])
            else:
                time = newest[0].time
                self._newest[name] = Evidence(value, "answered", newest[0].source, time, charted=time)

    def given(self, name: str) -> Evidence | None:
        """The newest answer, even if the question has been reopened: bad news does not lapse."""
        return self._newest.get(name)

    def current(self, name: str, charted: Evidence | None = None) -> Evidence | None:
        """The answer, unless the chart has since spoken; else what the chart says."""
        answer = self._newest.get(name)
        if (
            answer is not None
            and not self._reopened(name, answer.time)
            and (charted is None or charted.charted <= answer.time)
        ):
            return answer
        if charted is None and name in self._favorable:
            return Evidence(self._favorable[name], "assumed", time=UNDATED, charted=inf, note="best case")
        return charted

    def says(self, name: str) -> Value | None:
        answer = self.current(name)
        return answer.value if answer else None

    def clears(self, name: str, charted: float, finding: Finding | None = None) -> bool:
        """Whether a yes to this question was given with that entry in view."""
        answer = self.current(name)
        if answer is None or answer.value is not True:
            return False
        covers = latest(self.by_name[name])[0].covers if answer.origin == "answered" else ()
        if finding and finding.edition and finding.cited_as in covers:  # those very words, whatever their time
            return True
        if charted > answer.charted:
            return False
        # A response cannot name itself, but a value typed in it was surely in view.
        return not (covers and finding and finding.source) or finding.source in (*covers, answer.source)

    def _reopened(self, name: str, time: float) -> bool:
        if name not in REOPENED_BY:
            return False
        if name not in self._last_news:
            case = self._case
            entries: list[Fact] = [
                *case.results.with_pending,
                *case.reports,
                *case.orders,
                *case.procedures,
                *case.doses,
                *case.diagnoses.of_visit,
            ]
            times = (
                e.charted if case.has_happened(e.charted) else e.until for e in of_kind(entries, REOPENED_BY[name])
            )
            self._last_news[name] = max(times, default=UNDATED)
        return self._last_news[name] > time


def checked(item: Input, value: bool | int | float | str | None) -> Value | None:
    try:
        return item.parse(value) if isinstance(value, str) else item.check(value)
    except InputError:
        return None
