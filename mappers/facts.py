"""What a chart says, free of FHIR. Times are seconds since 1970."""

from math import inf
from typing import Literal, TypedDict

from msgspec import Struct

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR
YEAR = 365.25 * DAY
LONGEST_DAY = 25 * HOUR  # when the clocks go back
FARTHEST_ZONE = 14 * HOUR
UNDATED = -inf
VisitKind = Literal["emergency", "observation", "inpatient", "other", "unknown"]
DatedBy = Literal["event", "recording", "encounter"]


class Amount(Struct, frozen=True, gc=False):
    """A value known to lie between two limits, which are equal for an ordinary result."""

    low: float
    high: float
    high_open: bool = False  # "<6" is not 6

    def may_reach(self, limit: float) -> bool:
        return self.high > limit or (self.high == limit and not self.high_open)


class Norm(Struct, frozen=True, gc=False):
    """How a result stands to its own flag and range. Its numbers are in the unit that was charted."""

    side: Literal["unknown", "normal", "low", "high", "flagged"] = "unknown"
    number: float | None = None
    limit: float | None = None  # the end of its range that it lies beyond


class Meaning(Struct, frozen=True, gc=False):
    """What a code or a short label means to us."""

    label: str = ""
    concepts: frozenset[str] = frozenset()
    # Each separate claim in it, with its concepts: "Palpitations, fall" makes two.
    parts: tuple[tuple[str, frozenset[str]], ...] = ()
    codes: tuple[str, ...] = ()  # "system|code"
    is_named: bool = True  # else the label only quotes its code
    display: str = ""  # of the first of them
    measure: str = ""  # what an Observation with this code measures: a key of MEASURES
    asides: tuple[str, ...] = ()  # what else its text lists beside a code that we know
    hints: frozenset[str] = frozenset()  # what single words suggest, where its code and label say little or nothing


class Stamp(TypedDict):
    """The fields of a fact that say which entry it is from, and when."""

    source: str
    time: float
    until: float
    zone_doubt: float
    charted: float
    encounter: str
    dated_by: DatedBy


class Fact(Struct, frozen=True, kw_only=True, gc=False):
    source: str  # "Observation/hb-1"
    meaning: Meaning
    # It happened between these two. They differ where the chart gives a date with no time of day.
    time: float = UNDATED
    until: float = UNDATED
    zone_doubt: float = 0  # how far off such a date may be, if we do not know the hospital's zone
    charted: float = UNDATED  # a clinician could have seen it by then
    encounter: str = ""
    dated_by: DatedBy = "event"
    remarks: tuple[str, ...] = ()  # what was written beside a diagnosis, a result, a drug, an order or a procedure
    indications: tuple[Meaning, ...] = ()  # why work was wanted, or what a diagnosis rests on

    @property
    def label(self) -> str:
        return self.meaning.label

    @property
    def identified(self) -> bool:
        return bool(self.meaning.label or self.meaning.concepts)

    def is_any(self, concepts: frozenset[str]) -> bool:
        return not concepts.isdisjoint(self.meaning.concepts)

    def is_a(self, concept: str) -> bool:
        return concept in self.meaning.concepts


class Reading(Fact, frozen=True, kw_only=True):
    """An Observation, or one of its components."""

    measure: str = ""  # a key of MEASURES, where it is one
    by_name: bool = False  # only its name says what it measures, so it can block but never reassure
    amount: Amount | None = None
    finding: Meaning | None = None  # a coded or worded value
    quoted: str = ""  # the value as charted; empty if there is none
    unit: str = ""  # as charted
    upper_limit: float | None = None
    flagged_high: bool = False
    critical: bool = False
    laboratory: bool = False
    final: bool = True
    issued: float = UNDATED
    orders: tuple[str, ...] = ()
    is_score: bool = False
    entered: bool = False  # a clinician typed it into one of our forms
    norm: Norm = Norm()
    site: str = ""  # on the body
    taken: frozenset[str] = frozenset()  # of a pressure: left, right, lying or standing

    @property
    def has_result(self) -> bool:
        return bool(self.quoted) or self.critical or self.norm.side not in ("unknown", "normal")

    @property
    def unreadable(self) -> bool:
        return bool(self.measure and self.quoted) and self.amount is None


class Diagnosis(Fact, frozen=True, kw_only=True):
    active: bool = True
    suspected: bool = False
    own_dates: tuple[tuple[float, float], ...] = ()  # onset and recording, where known to the day
    has_onset: bool = False
    ended: float = inf


class Encounter(Fact, frozen=True, kw_only=True):
    id: str
    kind: VisitKind
    classes: tuple[str, ...] = ()  # the "system|code" under which a site would give its kind
    inpatient_from: float = inf
    end: float  # infinite while it goes on
    part_of: str = ""
    planned: bool = False
    end_is_missing: bool = False  # it is over, and its start stands for its end
    end_is_doubtful: bool = False  # its status and its period disagree on whether it is over
    end_is_vague: bool = False  # it is over, but we know only the day
    reasons: tuple[Diagnosis, ...] = ()
    reason_sources: frozenset[str] = frozenset()


class Drug(Fact, frozen=True, kw_only=True):
    status: Literal["taken", "unknown", "held", "stopped", "completed"]
    ordered: bool  # a prescription, as against a report of what the patient takes
    for_home: bool = False
    intravenous: bool | None = None
    infused: bool = False
    once: bool = False
    as_needed: bool = False
    prophylactic: bool = False  # an anticoagulant at a dose that does not protect a patient with AF
    doubtful: bool = False  # it bears a modifier that we do not know
    expires: float = inf  # a prescription may be renewed, or its drug outlast it
    remarked: float = UNDATED  # when its remarks were last written
    begins: float = UNDATED  # the course
    end: float = inf


class Dose(Fact, frozen=True, kw_only=True):
    intravenous: bool | None  # None: the route is missing or foreign
    in_progress: bool
    end: float


class Allergy(Fact, frozen=True, kw_only=True):
    may_be_a_drug: bool  # it is not filed as an allergy to food or the environment


class Procedure(Fact, frozen=True, kw_only=True):
    status: Literal["planned", "in-progress", "done", "abandoned"]
    suspected: bool = False  # only words in its name say what it was
    dated_in_words: str = ""  # such as "two weeks ago"
    end: float = UNDATED
    orders: tuple[str, ...] = ()


class Order(Fact, frozen=True, kw_only=True):
    status: Literal["signing", "draft", "active", "done"]
    priority: str = ""
    due: float = UNDATED
    times: int = 1  # how often it is to be carried out
    as_needed: bool = False
    parents: tuple[str, ...] = ()


class Report(Fact, frozen=True, kw_only=True):
    final: bool
    issued: float = UNDATED
    conclusions: tuple[Meaning, ...] = ()
    text: str = ""  # its conclusion, then the text of each form in which it is presented
    unread: bool = False  # it has words that we could not read, as in a PDF
    results: tuple[str, ...] = ()
    orders: tuple[str, ...] = ()


class Aside(Fact, frozen=True, kw_only=True):
    """Words that we do not interpret. They are its label."""

    kind: str  # its type of resource
    name: str  # what it is in words, or the question that it answers

    @property
    def is_answer(self) -> bool:
        return self.kind == "QuestionnaireResponse"


class CalledOff(Fact, frozen=True, kw_only=True):
    """An order, a procedure or a drug that was cancelled or not done. Its remarks say why."""

    is_drug: bool = False


class Answer(Fact, frozen=True, kw_only=True):
    pathway: str
    name: str
    value: bool | int | float | str | None  # None: there is an answer, but not one that we can read
    author: str = ""  # "Practitioner/7"
    covers: frozenset[str] = frozenset()  # the sources of the findings that were shown beside it, if its form says
    withdraws: bool = False  # it has no value, and takes back the earlier answers to its question in its form


class Damage(Fact, frozen=True, kw_only=True):
    """An entry that we could read only in part, or not at all."""

    kind: str
    classified: bool  # its code and status survived, so it still counts as what it is
    modifier: str | None = None  # the URL of a modifier extension that we do not know, if that is all
