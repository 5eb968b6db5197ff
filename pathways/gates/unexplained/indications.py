"""Why a test or a treatment of this visit was wanted, and what a diagnosis rests on."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from mappers.facts import Diagnosis, Fact, Meaning
from pathways.assessment import Finding
from pathways.engine.workup import Workup
from pathways.gates.notable import name_of, notable
from pathways.phrases import excerpt
from pathways.record.visit import ON_ARRIVAL

# It names one thing, and runs to the end of its clause.
QUERY = re.compile(
    r"\b(r/o|rule out|to exclude|(eval\w*|assess|screening) for)( (?!(with|and|after)\b)[\w/]+){1,3}(?=[,;.]|$)",
    re.IGNORECASE,
)


def indications(workup: Workup) -> Iterator[Finding]:
    """A film's reason may be the only place where anyone wrote "pain after vomiting"."""
    case = workup.case
    work: list[Fact] = [*case.orders, *case.procedures, *case.doses, *(drug for drug in case.drugs if drug.ordered)]
    entries = [entry for entry in work if entry.indications and case.visit.holds(entry, ON_ARRIVAL)]
    entries += [diagnosis for diagnosis in case.diagnoses.of_visit if diagnosis.indications]
    newest: dict[tuple[str, ...], Fact] = {}  # one reason is copied onto every order of a set
    for entry in sorted(entries, key=case.in_view_since):
        if unknown := tuple(reason.label for reason in entry.indications if not _is_everyday(workup, reason)):
            newest[unknown] = entry
    for unknown, entry in newest.items():
        what = "detail of" if isinstance(entry, Diagnosis) else "reason for"
        finding = notable(case, entry, f"{what} {name_of(entry, 'an entry')}: “{excerpt(unknown)}”")
        yield replace(finding, quiet=True)


def _is_everyday(workup: Workup, reason: Meaning) -> bool:
    """What is only to be ruled out, as in "r/o pneumonia", is judged by the test's result."""
    routine = workup.case.options.routine
    accounted_for = {"harmless", "minor"}.union(*(pathway.explains for pathway in workup.round.acute))
    if reason.parts and not reason.asides and all(known & accounted_for for _, known in reason.parts):
        return True
    return routine.is_indication(QUERY.sub("", reason.label))
