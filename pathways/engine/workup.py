"""The pathways at work on one case: how each one's models are filled and run."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from mappers.facts import UNDATED, Answer
from mappers.memory import once
from pathways.assessment import Assessment, Band, Evidence, Finding
from pathways.engine.pathway import Pathway
from pathways.history import SHARED_SOURCES
from pathways.questions import IMPLIED_BY
from pathways.record.answers import Answers, holding
from pathways.record.case import Case
from pathways.record.entered import entered_readings
from riskmodels.inputs import InputError, Value
from riskmodels.model import Model, Result


class Round:
    """All the pathways on one case. A gate looks here for what the others say."""

    def __init__(self, pathways: Mapping[str, Pathway], case: Case) -> None:
        self.case = case
        self.workups = {id: Workup(pathway, self) for id, pathway in pathways.items()}
        self.gated = [pathway for pathway in pathways.values() if pathway.gates]
        # The acute pathways that apply, and those that would if they were not switched off.
        self.acute: list[Pathway] = []
        self.switched_off: list[Pathway] = []
        self.on_their_own: dict[str, Assessment] = {}  # before each has heard of the others
        if case.chart.answers and case.open_visit:
            case.results.entered = list(entered_readings(case, self.answers_for_blocking))

    def close(self) -> None:
        """As a case's parts do, the workups refer back to it."""
        self.workups.clear()

    def explains(self, concepts: frozenset[str]) -> bool:
        """Whether a pathway for one of these illnesses applies."""
        return any(pathway.explains & concepts for pathway in self.acute)

    @once
    def treatments(self) -> frozenset[str]:
        return frozenset().union(*(pathway.treatments for pathway in self.acute))

    def answers_in_any_form(self, *, standing: bool) -> list[Answer]:
        if not self.case.chart.answers:
            return []
        return [answer for id in self.workups for answer in holding(self.case, id, standing=standing)]

    @once
    def answers_for_blocking(self) -> Answers:
        """This visit's, in any form. Bad news counts wherever it was entered."""
        given = self.answers_in_any_form(standing=False)
        forms = [*(workup.pathway for workup in self.workups.values()), *self.gated] if given else []
        return Answers(self.case, given, {name: item for form in forms for name, item in form.inputs.items()}, {})


class Workup:
    def __init__(self, pathway: Pathway, round: Round) -> None:
        self.pathway = pathway
        self.round = round
        self.case = round.case
        self._evidence: dict[str, Evidence | None] = {}
        self._results: dict[object, Result] = {}
        self.refused: list[str] = []

    @once
    def answers_for_scoring(self) -> Answers:
        """Those that may reassure: they fill this pathway's inputs, and clear its gates."""
        pathway = self.pathway
        # What is true of the patient needs saying in only one form, and what is true of the visit likewise.
        of_the_visit = pathway.inputs if pathway.reads_other_forms else pathway.about_the_visit
        gated = {form.id for form in self.round.gated}
        given = [
            answer
            for answer in self.round.answers_in_any_form(standing=pathway.scope == "standing")
            if answer.pathway == pathway.id or answer.name in SHARED_SOURCES
        ]
        given += [
            answer
            for answer in self.round.answers_in_any_form(standing=False)
            if answer.pathway in gated and answer.name in of_the_visit and answer not in given
        ]
        return Answers(self.case, given, pathway.inputs, pathway.best_answers)

    @property
    def answers_for_blocking(self) -> Answers:
        return self.round.answers_for_blocking

    def is_cleared(self, question: str, charted: float) -> bool:
        """Whether a yes to this question was given with an entry of that time in view."""
        return self.answers_for_scoring.clears(question, charted)

    def is_explained(self, finding: Finding) -> bool:
        # A cohort's best case may explain what is notable, but it overrules nothing serious.
        if finding.since is None or (finding.serious and self.case.moment.best_case):
            return False
        return any(self.answers_for_scoring.clears(name, finding.since, finding) for name in finding.settled_by)

    @once
    def models(self) -> dict[str, Model]:
        pathway = self.pathway
        ids = pathway.choose_models(self) if pathway.choose_models else pathway.models
        return {id: self.case.options.models[id] for id in ids}

    def evidence(self, name: str) -> Evidence | None:
        if name not in self._evidence:
            source = self.pathway.source_of(name)
            evidence = self.answers_for_scoring.current(name, source.read(self.case) if source else None)
            self._evidence[name] = self._implied(name, evidence) if name in IMPLIED_BY else evidence
        return self._evidence[name]

    def _implied(self, name: str, evidence: Evidence | None) -> Evidence | None:
        """A yes to a narrower question counts as a chart entry would, until this one is answered later."""
        if not self.case.chart.answers or (evidence and evidence.value):
            return evidence
        answered = evidence.time if evidence and evidence.origin == "answered" else UNDATED
        for premise in IMPLIED_BY[name]:
            own = self.answers_for_scoring.given(premise)
            for answer in (own, self.answers_for_blocking.given(premise)):
                if answer and answer.value is True and answer.time >= answered:
                    return replace(answer, origin="derived", note="follows from another answer")
        return evidence

    def assume(self, name: str, evidence: Evidence | None) -> None:
        self._evidence[name] = evidence

    def value(self, name: str) -> Value | None:
        evidence = self.evidence(name)
        return evidence.value if evidence else None

    def values(self, model: Model) -> dict[str, Value]:
        """A value that the model refuses is left unknown, and the card says so."""
        values = {}
        for name, item in model.inputs.items():
            if evidence := self.evidence(name):
                try:
                    values[name] = item.check(evidence.value)
                except InputError:
                    self.refused.append(f"{item.label} {evidence.quoted or evidence.value}, outside the model's range")
        return values

    def result(self, model_id: str, **supposing: Value) -> Result:
        key = (model_id, *supposing.items())
        if key not in self._results:
            model = self.case.options.models[model_id]
            self._results[key] = model.evaluate(self.values(model) | supposing)
        return self._results[key]

    @once
    def results(self) -> dict[str, Result]:
        return {id: self.result(id) for id in self.models}

    def assessment(
        self, band: Band, *, ask: Iterable[str], shown: Iterable[str] | None = None, **more: Any
    ) -> Assessment:
        """`ask` names what is worth asking, the most decisive first; `shown`, the models that apply if not all do."""
        results = self.results if shown is None else {id: self.results[id] for id in shown}
        names = [name for id in results for name in self.models[id].inputs]
        names += [question.name for question in self.pathway.own_questions]
        inputs = self.pathway.inputs
        return Assessment(
            pathway=self.pathway.id,
            band=band,
            models={id: self.models[id] for id in results},
            results=results,
            inputs={name: evidence for name in names if (evidence := self.evidence(name))},
            unknown=tuple(dict.fromkeys(name for result in results.values() for name in result.unknown)),
            questions=tuple(inputs[name] for name in dict.fromkeys(ask) if name in inputs),
            unreadable=tuple(dict.fromkeys(self.refused)),
            **more,
        )
