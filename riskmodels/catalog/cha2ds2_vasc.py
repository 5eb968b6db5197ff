"""CHA2DS2-VASc, with the rates of Friberg et al. 2012."""

from riskmodels.additive import PointsScore, Table
from riskmodels.conditions import at_least
from riskmodels.inputs import boolean
from riskmodels.model import Output
from riskmodels.terms import choice, flag, steps
from riskmodels.vocabulary.patient import AGE, DIABETES, HEART_FAILURE, HYPERTENSION, SEX

STROKE = boolean(
    "stroke_tia_thromboembolism", "prior stroke, TIA or embolism", "Any earlier stroke, TIA or thromboembolism."
)
VASCULAR_DISEASE = boolean(
    "vascular_disease", "vascular disease", "An earlier infarction, peripheral arterial disease or aortic plaque."
)

MODEL = PointsScore(
    id="cha2ds2-vasc",
    title="CHA2DS2-VASc",
    topic="Atrial fibrillation",
    purpose="The yearly risk of stroke in AF or flutter without an anticoagulant.",
    terms=(
        flag(HEART_FAILURE, 1),
        flag(HYPERTENSION, 1),
        steps((at_least(AGE, 75), 2), (at_least(AGE, 65), 1)),
        flag(DIABETES, 1),
        flag(STROKE, 2),
        flag(VASCULAR_DISEASE, 1),
        choice(SEX, female=1),
    ),
    # Both rows dip at 8 points, as published.
    rates=(
        Table(
            Output("risk", "ischemic stroke within a year"),
            dict(enumerate((0.002, 0.006, 0.022, 0.032, 0.048, 0.072, 0.097, 0.112, 0.108, 0.122))),
        ),
        Table(
            Output("thromboembolism", "stroke, TIA or systemic embolism within a year"),
            dict(enumerate((0.003, 0.009, 0.029, 0.046, 0.067, 0.100, 0.136, 0.157, 0.152, 0.174))),
        ),
    ),
    citation="Lip et al., Chest 2010;137:263. Rates: Friberg et al., Eur Heart J 2012;33:1500.",
    limits=(
        "Only for diagnosed AF or flutter. With a mechanical valve or rheumatic mitral stenosis, a low score is no "
        "argument against anticoagulation. Female sex alone is low risk. The rates come from about 90,000 Swedish "
        "patients who took no anticoagulant, and were checked against reproductions of the paper's table. Do not "
        "subtract HAS-BLED's rate from them: the cohorts differ."
    ),
)
