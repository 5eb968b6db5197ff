"""The HEART Pathway of Mahler et al.: the HEART score with serial troponins."""

from riskmodels.catalog import heart
from riskmodels.conditions import over, under, yes
from riskmodels.rules import LowRiskRule
from riskmodels.vocabulary import chest_pain
from riskmodels.vocabulary.patient import AGE

MODEL = LowRiskRule(
    id="heart-pathway",
    title="HEART Pathway",
    topic=chest_pain.TOPIC,
    purpose="Whether chest pain is low risk for early discharge, by HEART and troponins at 0 and 3 hours.",
    score=heart.MODEL,
    fails_from=4,
    exclusions=(under(AGE, 21), yes(chest_pain.ST_ELEVATION)),
    alarms=(
        yes(chest_pain.KNOWN_CAD),
        yes(chest_pain.NEW_ISCHEMIC_ECG),
        chest_pain.SIGNIFICANT_ST_DEVIATION,
        over(chest_pain.TROPONIN_RATIO, 1),
        over(chest_pain.TROPONIN_3H_RATIO, 1),
    ),
    implications=chest_pain.ISCHEMIC_FINDINGS,
    cautions=(chest_pain.IMMEDIATE_CARE,),
    citation="Mahler et al., Circ Cardiovasc Qual Outcomes 2015;8:195, and Circulation 2018;138:2456.",
    limits=(
        "For emergency patients, within HEART's limits. Of 4,761 patients at three US sites 30.7% were low risk, and "
        "0.4% of those died or had an infarction within 30 days. It does not exclude aortic dissection, pulmonary "
        "embolism or any other cause of the pain."
    ),
)
