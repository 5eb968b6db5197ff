"""The accelerated diagnostic protocol of Than et al. 2014: EDACS with the ECG and serial troponins."""

from riskmodels.catalog import edacs
from riskmodels.conditions import Caution, over, yes
from riskmodels.inputs import boolean
from riskmodels.rules import LowRiskRule, Waiver
from riskmodels.vocabulary import chest_pain
from riskmodels.vocabulary.patient import AGE

ABNORMAL_VITALS = boolean("abnormal_vital_signs", "abnormal vital signs", "Any vital sign is abnormal.")
ONGOING_PAIN = boolean(
    "ongoing_or_crescendo_pain", "ongoing or crescendo pain", "The pain is still present, or the angina is crescendo."
)

MODEL = LowRiskRule(
    id="edacs-adp",
    title="EDACS-ADP",
    topic=chest_pain.TOPIC,
    purpose="Whether chest pain is low risk for early discharge, by EDACS and troponins at 0 and 2 hours.",
    score=edacs.MODEL,
    fails_from=16,
    alarms=(
        yes(ABNORMAL_VITALS),
        yes(ONGOING_PAIN),
        yes(chest_pain.NEW_ISCHEMIC_ECG),
        over(chest_pain.TROPONIN_RATIO, 1),
        over(chest_pain.TROPONIN_2H_RATIO, 1),
    ),
    waivers=(Waiver(over(AGE, edacs.HISTORY_COUNTS_UNTIL), edacs.CORONARY_HISTORY),),
    implications=chest_pain.ISCHEMIC_FINDINGS,
    cautions=(
        chest_pain.IMMEDIATE_CARE,
        Caution("Unstable vital signs call for immediate care.", (yes(ABNORMAL_VITALS),)),
    ),
    citation=edacs.MODEL.citation,
    limits=(
        "For adults with over five minutes of symptoms that suggest a coronary syndrome. Its sensitivity for major "
        "cardiac events was 99.0% in 1,974 patients and 100% in 608 more, of whom 42% and 51% were low risk. It does "
        "not exclude aortic dissection, pulmonary embolism or any other cause of the pain."
    ),
)
