"""The gate on recent procedures and visits."""

import re
from collections.abc import Iterator

from mappers.facts import DAY, HOUR
from pathways.assessment import Finding
from pathways.case import Case, of_kind
from pathways.concepts import CARDIAC_SURGERY, group
from pathways.pathway import Workup
from pathways.questions import WORKUP_REVIEWED

DEVICES = group("icd_implantation", "pacemaker_implantation", "laa_occlusion", "transcatheter_valve")
YEARS_AGO = re.compile(r"\b(years?|yrs?|child|childhood)\b", re.IGNORECASE)
# How long a finished encounter with no end may have lasted.
MAY_HAVE_LASTED = {"inpatient": 14 * DAY, "observation": 2 * DAY, "emergency": 12 * HOUR}


def recent_procedure(workup: Workup) -> Iterator[Finding]:
    case, limits = workup.case, workup.case.limits
    for name, kinds, days in (
        ("ablation", group("cardiac_ablation"), limits.recent_surgery_days),
        ("cardiac surgery", CARDIAC_SURGERY, limits.recent_surgery_days),
        ("PCI", group("pci"), limits.recent_pci_or_device_days),
        ("a cardiac device was placed", DEVICES, limits.recent_pci_or_device_days),
    ):
        done = of_kind(case.procedures, kinds)
        vague = [p for p in done if p.dated_in_words and not YEARS_AGO.search(p.dated_in_words)]
        if found := [p for p in done if p.end >= case.now - days * DAY]:
            what = f"“{found[0].label[:80]}”" if found[0].suspected else name
            yield Finding(f"{what} in the last {days:g} days", source=found[0].source)
        elif vague and not workup.answers.clears(WORKUP_REVIEWED.name, case.visit.start):
            text = f"{name}, dated only as “{vague[0].dated_in_words[:40]}”"
            yield Finding(text, source=vague[0].source, settled_by=(WORKUP_REVIEWED.name,))
    yield from _recent_visit(case)


def _recent_visit(case: Case) -> Iterator[Finding]:
    visit, hours = case.visit, case.limits.recent_visit_hours
    cutoff = case.now - hours * HOUR
    for other in case.chart.encounters:
        if other.id in visit.encounters or other.id == visit.part_of or other.kind == "other":
            continue
        what = "a hospital stay" if other.kind == "inpatient" else "another acute visit"
        if cutoff <= other.end <= case.now:
            yield Finding(f"{what} ended in the last {hours:g} hours", source=other.source)
            return
        if cutoff - MAY_HAVE_LASTED[other.kind] <= other.time == other.end <= case.now:
            yield Finding(f"{what} with no end charted may have ended in the last {hours:g} hours", source=other.source)
            return
