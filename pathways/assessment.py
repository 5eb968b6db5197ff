"""What a pathway concludes, and what that rests on."""

from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from msgspec import Struct

from mappers.facts import UNDATED, Diagnosis, Reading
from mappers.records import Supply
from pathways.course import Course
from riskmodels.catalog.doac_dose import Dose, Drug, NoDose
from riskmodels.inputs import Input, Span, Value
from riskmodels.model import Model, Result

Band = Literal["low", "indeterminate", "raised", "concern", "unstable", "estimate"]
Occasion = Literal["view", "discharge", "orders"]
Origin = Literal["charted", "absent", "answered", "derived", "assumed"]
# Why a pathway is silent that has checked the order being signed.
NOTHING_AGAINST_THE_ORDER = "none of the harms that we check for is charted"


@dataclass(frozen=True)
class Moment:
    time: float | None = None  # None: that of the chart's newest clinical entry
    encounter_id: str | None = None
    occasion: Occasion = "view"
    user_is_clinician: bool = True
    in_hindsight: bool = False  # the time is a past one, so later entries are the future and no fault of a clock
    best_case: bool = False  # for cohorts: the clinician's open questions are answered favorably


class Evidence(Struct, frozen=True):
    """An input's value, and where it came from."""

    value: Value
    origin: Origin
    source: str = ""  # "Observation/hb-1"
    time: float = UNDATED
    charted: float = UNDATED  # an answer given before this does not speak of it
    quoted: str = ""  # as charted, in its original unit
    note: str = ""  # how a derived or assumed value was reached


class Finding(Struct, frozen=True):
    """One thing that stands against discharge. Its text may quote the chart."""

    text: str
    serious: bool = False
    source: str = ""
    settled_by: tuple[str, ...] = ()  # the questions whose answers can clear it
    urgent: bool = False  # it calls for treatment now, so it leads even among serious ones
    about: str = ""  # a key that it shares with a Reason that says the same
    # When its entry came into view, if a yes to one of its questions that is given after that clears it.
    since: float | None = None
    quiet: bool = False  # it is only an open question, which a clinician who discharges has answered at the bedside
    brief: str = ""  # for a headline, where the text is too long
    edition: str = ""  # a digest of what its entry said. Many servers do not tell when an entry was changed

    @property
    def cited_as(self) -> str:
        """How an answer names it, so as not to cover what is added to the same entry later."""
        return f"{self.source}#{self.edition}" if self.edition else self.source

    @property
    def tier(self) -> Literal["notable", "blocking", "serious"]:
        return "serious" if self.serious else "notable" if self.settled_by else "blocking"


class Reason(Struct, frozen=True):
    """Why a band is what it is, where the score alone does not say: a sign of instability, for one."""

    text: str
    about: str = ""  # a key for code to go by: a concept, an input or a model
    urgent: bool = False
    is_illness: bool = False  # it says that the patient is ill now, and not only that a rule does not fit


class GateResult(Struct, frozen=True):
    code: str
    title: str
    findings: tuple[Finding, ...]  # none: it is passed
    untested: bool = False  # it passes only because no such test is charted
    pressing: bool = False  # its findings need attention even where discharge is not in question
    explained: tuple[Finding, ...] = ()  # what it found, and an answer has cleared


class Bedside(Struct, frozen=True):
    vital_signs: tuple[Reading, ...] = ()  # the latest of each
    rhythm: Diagnosis | None = None
    troponins: tuple[Reading, ...] = ()


@dataclass(frozen=True)
class Prescribing:
    """Whether to draft the site's preferred anticoagulant, and at what dose."""

    drug: Drug
    dose: Dose | None  # None: nothing is to be drafted
    withheld: tuple[str, ...] = ()  # why not, the gravest first. These may quote the chart
    drafted: str = ""  # the name of an anticoagulant that already waits to be signed
    # Each drug's label dose. Empty where the chart argues against starting any of them.
    doses: dict[Drug, Dose | NoDose] = field(default_factory=dict)
    measured: dict[str, Evidence] = field(default_factory=dict)  # the weight and the results, by input name
    clearance: Span | None = None  # of creatinine, in mL/min
    adds_to_bleeding: tuple[str, ...] = ()  # the names of aspirin and NSAIDs that are taken


class Assessment(Struct, frozen=True):
    pathway: str
    band: Band
    models: dict[str, Model]  # the one that leads comes first
    results: dict[str, Result]  # empty for an unstable patient
    inputs: dict[str, Evidence]  # of the models, and the answers to the pathway's own questions
    unknown: tuple[str, ...] = ()
    questions: tuple[Input, ...] = ()  # still open and worth asking, the most decisive first
    gates: tuple[GateResult, ...] = ()
    reasons: tuple[Reason, ...] = ()
    unreadable: tuple[str, ...] = ()  # charted values that were left out, and that no finding quotes
    threshold: float | None = None  # the risk under which the band is low
    warning: bool = False
    met: str = ""  # the model or rule whose criteria for discharge are met, whatever the gates say
    holds: bool = False  # they are met, and every gate is passed
    discharge: bool = False  # it holds, and the user may order it
    order_is_at_odds: bool = False  # a discharge has been ordered that the chart does not support
    next_troponin: float | None = None  # when the sample that is still needed is due
    bedside: Bedside = Bedside()
    prescribing: Prescribing | None = None
    # What this pathway's card needs besides, such as the ICD outcomes at three years.
    extras: dict[str, Result] = {}

    @property
    def basis(self) -> str:
        """What the discharge suggestion rests on."""
        return self.met if self.discharge else ""

    @property
    def is_open(self) -> bool:
        """Whether answers, results or time could still lead to a suggestion."""
        return self.band in ("low", "indeterminate") or (self.band == "raised" and bool(self.met or self.questions))

    @property
    def blockers(self) -> tuple[str, ...]:
        return tuple(gate.code for gate in self.gates if gate.findings)

    @property
    def findings(self) -> list[Finding]:
        """The most pressing first."""
        found = (finding for gate in self.gates for finding in gate.findings)
        return sorted(found, key=lambda finding: (not finding.urgent, not finding.serious, bool(finding.settled_by)))

    @property
    def explained(self) -> list[Finding]:
        return [finding for gate in self.gates for finding in gate.explained]


@dataclass(frozen=True, slots=True)
class UnknownCode:
    """An entry's code that no table knows. Its names are chart text, and may speak of the patient."""

    code: str  # "system|code"
    display: str = ""  # the code's own name
    text: str = ""  # what was written beside it
    unit: str = ""
    flagged: bool = False
    cost_a_question: bool = False


@dataclass(frozen=True)
class Unrecognized:
    """What a site may want to map, from this visit."""

    codes: tuple[UnknownCode, ...] = ()
    units: tuple[str, ...] = ()
    visit_classes: tuple[str, ...] = ()  # of open visits of unknown kind: keys for the setting VISIT_CODES


@dataclass(frozen=True)
class Outcome:
    patient_id: str
    encounter_id: str | None
    time: float
    zone: tzinfo
    assessments: tuple[Assessment, ...] = ()
    discharge_order: bool = False  # one is drafted or signed already
    sex: str | None = None  # few models ask for it, but a validation reports by it
    unshown: tuple[Assessment, ...] = ()  # made and recorded, but with nothing to say on this occasion
    silent: dict[str, str] = field(default_factory=dict)  # pathway → why it does not apply
    unchecked: dict[str, Supply] = field(default_factory=dict)  # the resource types that did not arrive whole
    # What leaves it open whether a pathway applies at all. Silence would read as "all clear".
    undecided: tuple[str, ...] = ()
    unrecognized: Unrecognized = Unrecognized()
    course: Course = field(default=Course(), compare=False)
    user_is_clinician: bool = True
