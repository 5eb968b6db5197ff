"""The chart's own words, for the checks in which a mere mention is reason enough to hold back.

Nothing here is sure enough to fill a score.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mappers.facts import UNDATED, Aside, Diagnosis, Fact
from pathways.concepts import group
from pathways.record.case import Case


def pattern(words: str) -> re.Pattern[str]:
    """Each choice begins a word. White space is only layout, and `_` stands for a space or a hyphen."""
    return re.compile(rf"\b(?:{''.join(words.split()).replace('_', '[ -]')})", re.IGNORECASE)


SENTENCE_END = re.compile(r"[;\n]|\.(?!\d)")
# A size or a side ends a denial, as in "No fracture, small hematoma", unless an "or" shows that the list goes on.
DENIAL_END = re.compile(
    r"""\b(?:but|however|except|with)\b
    | (?:,|\band\b) (?=\s?(?:an?|there|new|mild\w*|moderate\w*|severe\w*|small|large|left|right|stable)\b)
      (?!.{0,80}\bor\b)""",
    re.IGNORECASE | re.VERBOSE,
)
WRAPPED_LINE = re.compile(r"\r?\n(?= {0,8}[a-z])")
DENIAL = pattern(
    r"""( (no|without) (?!_(\w+_)?(change|increase|progression|contrast)) | w/o | negative_for | free_of
    | not_(on|requiring) | rule_out | r/o | to_exclude | (eval\w*|assess|screening)_for
    | family_(history|hx) | fhx? )\b"""
)
DENIED_AFTERWARD = pattern(r"(none | absent | not_(seen|present|identified) | (?<!not_)(?<!not_be_)ruled_out) \W*$")
NOT_SO = pattern(r"non_?(bleeding|ha?emorrhagic|rheumatic)")


@dataclass(frozen=True)
class Statement:
    entry: Fact
    text: str
    is_comment: bool = False

    @property
    def is_undated(self) -> bool:
        """A comment may be years newer than its diagnosis."""
        return (self.is_comment and isinstance(self.entry, Diagnosis)) or self.entry.time == UNDATED


def clauses(text: str) -> Iterator[tuple[str, str]]:
    """Of each, what it states, and all of it if it denies or merely asks something.

    >>> list(clauses("No fracture, small hematoma"))
    [('', 'No fracture'), ('small hematoma', '')]
    """
    for sentence in SENTENCE_END.split(WRAPPED_LINE.sub(" ", NOT_SO.sub("", text))):
        sentence = " ".join(sentence.split())
        has_denial = DENIAL.search(sentence) or DENIED_AFTERWARD.search(sentence)
        for clause in map(str.strip, DENIAL_END.split(sentence) if has_denial else [sentence]):
            if denial := DENIAL.search(clause):
                yield clause[: denial.start()], clause
            elif DENIED_AFTERWARD.search(clause):
                yield "", clause
            elif clause:
                yield clause, ""


def statements(case: Case) -> list[Statement]:
    """From diagnoses, comments, complaints, procedures, reports and asides. Not ECGs, where "AVR" is a lead."""
    done = (procedure for procedure in case.procedures if procedure.status != "abandoned")
    texts: list[tuple[Fact, str]] = [(entry, entry.label) for entry in (*case.diagnoses.everywhere, *done)]
    for report in case.reports:
        if not report.is_any(group("laboratory", "ecg")) and case.has_happened(report.issued):
            texts += [(report, text) for text in (report.text, *(each.label for each in report.conclusions))]
    texts += [(study.entry, study.text) for study in case.studies.in_words("imaging")]
    comments: list[tuple[Fact, str]] = [(each, remark) for each in case.diagnoses.listed for remark in each.remarks]
    comments += [(aside, aside.name if _is_a_yes(aside) else aside.label) for aside in own_asides(case)]
    stated = {text: [said for said, _ in clauses(text) if said] for text in {text for _, text in (*texts, *comments)}}
    found = [Statement(entry, said) for entry, text in texts for said in stated[text]]
    return found + [Statement(entry, said, is_comment=True) for entry, text in comments for said in stated[text]]


def own_asides(case: Case) -> list[Aside]:
    """With those dated in the future, as a device is by its expiry."""
    return [aside for aside in case.chart.asides if aside.kind != "FamilyMemberHistory"]


def _is_a_yes(aside: Aside) -> bool:
    return aside.is_answer and aside.label.lower() == "yes"


def saying(found: Iterable[Statement], words: re.Pattern[str]) -> list[Statement]:
    return [statement for statement in found if words.search(statement.text)]
