"""Each pathway's summary and detail."""

from collections.abc import Callable

from cards.detail import Wording
from cards.wording import af_anticoagulation, af_discharge, cardiac_arrest, cardiac_surgery, chest_pain, icd_counseling
from pathways.assessment import Assessment, Outcome

WORDINGS: dict[str, Callable[[Assessment, Outcome], Wording]] = {
    "af-discharge": af_discharge.word,
    "af-anticoagulation": af_anticoagulation.word,
    "chest-pain": chest_pain.word,
    "cardiac-arrest": cardiac_arrest.word,
    "cardiac-surgery": cardiac_surgery.word,
    "icd-counseling": icd_counseling.word,
}
