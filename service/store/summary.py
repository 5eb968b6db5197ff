"""The figures of `cardiac-cds report`. Every count is of visits, so opening a chart ten times counts once."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

from service.store.history import History

NO_REASON = "none given"


@dataclass
class _Pathway:
    visits: int = 0
    discharge: int = 0
    bands: Counter[str] = field(default_factory=Counter)
    blockers: Counter[str] = field(default_factory=Counter)
    unknown: Counter[str] = field(default_factory=Counter)
    questions: Counter[str] = field(default_factory=Counter)
    shown: int = 0
    offered: int = 0
    accepted: int = 0
    overridden: int = 0
    override_reasons: Counter[str] = field(default_factory=Counter)

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: _ranked(value) if isinstance(value, Counter) else value for name, value in vars(self).items()},
            "acceptance_rate": self.accepted / self.offered if self.offered else None,
            "override_rate": self.overridden / self.shown if self.shown else None,
        }


def summarize(history: History) -> dict[str, Any]:
    pathways: defaultdict[str, _Pathway] = defaultdict(_Pathway)
    _count_assessments(history, pathways)
    _count_responses(history, pathways)
    return {
        **history.totals(),
        "pathways": {name: pathways[name].to_json() for name in sorted(pathways)},
        **_count_remarks(history),
        "unmatched_feedback": history.unmatched_feedback(),
    }


def _count_assessments(history: History, pathways: defaultdict[str, _Pathway]) -> None:
    for row in history.last_assessments():
        counts, findings = pathways[row["pathway"]], json.loads(row["findings"])
        counts.visits += 1
        counts.discharge += row["discharge"]
        counts.bands[row["band"]] += 1
        counts.blockers.update(findings.get("blockers", ()))
        counts.unknown.update(findings.get("unknown", ()))
        counts.questions.update(findings["questions"])


def _count_responses(history: History, pathways: defaultdict[str, _Pathway]) -> None:
    """Each view makes a new card, so the last word on any of a visit's cards stands for the visit."""
    for (_, pathway), group in groupby(history.shown_cards(), itemgetter("visit", "pathway")):
        rows = list(group)
        counts, last = pathways[pathway], rows[-1]
        counts.shown += 1
        counts.offered += any(row["has_suggestion"] for row in rows)
        if last["outcome"] == "overridden":
            counts.overridden += 1
            counts.override_reasons[last["reason_code"] or NO_REASON] += 1
        elif last["outcome"] == "accepted" and last["has_suggestion"]:
            counts.accepted += 1


def _count_remarks(history: History) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("unchecked", "codes", "units")}
    for _, rows in groupby(history.remarks(), itemgetter("visit")):
        remarks = [json.loads(text) for text in {row["remarks"] for row in rows}]
        for name, counter in counts.items():
            counter.update(sorted({item for remark in remarks for item in remark[name]}))
    return {
        "unchecked": _ranked(counts["unchecked"]),
        "unrecognized_codes": _ranked(counts["codes"]),
        "unrecognized_units": _ranked(counts["units"]),
    }


def _ranked(counts: Counter[str]) -> dict[str, int]:
    """Ties stay in the order met, which for missing inputs is the most decisive first."""
    return dict(counts.most_common())
