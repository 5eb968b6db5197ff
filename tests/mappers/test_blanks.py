"""What is remembered from one chart must not change how another is read."""

import json
from random import Random

import pytest

from mappers import memory
from mappers.blanks import Blanks
from mappers.decoding import Damaged, decode_resource
from mappers.memory import Memory
from mappers.reader import read_chart
from tests.patients import TERMINOLOGY, Patient, before, coded

CODES = ["loinc|2823-3", "loinc|67151-1", "loinc|48065-7", "loinc|8480-6", "loinc|85354-9", "loinc|8310-5", "WBC",
         "BP standing", "D-dimer DDU", "Wells score", "Ammonia"]  # fmt: skip
UNITS = ["mmol/L", "ng/L", "ng/mL DDU", "mm[Hg]", "[degF]", "/HPF", "{score}", ""]
RANGES = [
    [],
    [{"low": {"value": 3.5}, "high": {"value": 5.1}}],
    [{"text": "<14 ng/L"}],
    [
        {"high": {"value": 14}, "appliesTo": [{"text": "female"}]},
        {"high": {"value": 22}, "appliesTo": [{"text": "male"}]},
    ],
]
MORE = [
    {"status": "preliminary"},
    {"interpretation": [{"coding": [{"code": "HH"}]}]},
    {"note": [{"text": "Hemolyzed"}]},
    {"bodySite": {"text": "Left arm"}},
    {"method": {"text": "Standing"}},
    {"valueString": "pending"},
    {"valueInteger": 3},
    {"valueBoolean": False},
    {"dataAbsentReason": {"text": "Fainted"}},
    {"basedOn": [{"reference": "ServiceRequest/1"}]},
]


def part(random):
    unit = random.choice(UNITS)
    quantity = {"value": random.choice([0, -2, 4.2, 14, 18, 120, 98.6, 1234567]), "unit": unit}
    quantity |= random.choice([{}, {}, {"code": unit}, {"code": "x", "system": "local"}, {"comparator": "<"}])
    fields = {"code": coded(random.choice(CODES)), "referenceRange": random.choice(RANGES)}
    return fields | ({"valueQuantity": quantity} if random.random() < 0.8 else {})


def with_results(seed):
    random = Random(seed)
    patient = Patient(sex=random.choice(["female", "male", "unknown"]))
    for _ in range(150):
        category = [{"coding": [{"code": random.choice(["laboratory", "vital-signs", "survey", "imaging"])}]}]
        fields = {"status": "final", "category": category, "effectiveDateTime": before(random.randrange(200))}
        fields |= part(random) | (random.choice(MORE) if random.random() < 0.4 else {})
        patient.add("Observation", component=[part(random) for _ in range(random.choice([0, 0, 2]))], **fields)
    return patient


def readings(patient):
    return read_chart(patient.records(), TERMINOLOGY).observations.between(0)


@pytest.mark.parametrize("seed", range(6))
def test_the_short_way_reads_as_the_long_way_does(seed, monkeypatch):
    patient = with_results(seed)
    short = readings(patient)
    monkeypatch.setattr(Blanks, "fill", lambda *_: None)
    assert len(short) > 150 and short == readings(patient)


@pytest.mark.parametrize("field", ["code", "category", "referenceRange"])
def test_damage_in_what_is_decoded_once_is_seen_every_time(field):
    damaged = json.dumps({"resourceType": "Observation", "id": "1", field: 7}).encode()
    for _ in range(2):
        decoded = decode_resource(damaged)
        assert isinstance(decoded, Damaged) and decoded.lost == {field}


def test_a_caller_cannot_supply_the_decoded_test():
    sent = {"resourceType": "Observation", "code": {"text": "Potassium"}, "": [{"text": "Height"}]}
    assert decode_resource(json.dumps(sent).encode()).code.text == "Potassium"


def test_a_memory_keeps_no_long_key_and_no_more_than_its_limit():
    lengths = Memory(len, len)
    assert lengths["x" * (memory.LONGEST_KEY + 1)] == memory.LONGEST_KEY + 1 and not lengths
    assert all(lengths[f"{number:05000}"] == 5000 for number in range(500))
    assert 0 < sum(lengths.values()) <= memory.CAPACITY
