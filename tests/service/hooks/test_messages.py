import json

import pytest

from mappers import resources as fhir
from mappers.decoding import Document
from mappers.records import Records
from service.hooks.messages import MessageError, decode_request

PULSE = {"resourceType": "Observation", "id": "1", "code": {"text": "Pulse"}}
SOUND = {"vitalSigns": {"resourceType": "Bundle", "entry": [{"resource": PULSE}]}, "conditions": None}


def request(**prefetch):
    context = {"userId": "Practitioner/1", "patientId": "1"}
    body = {"hook": "patient-view", "hookInstance": "1", "context": context, "prefetch": prefetch}
    return decode_request(json.dumps(body).encode())


@pytest.mark.parametrize("other", [{}, {"odd": 7}, {"odd": PULSE | {"code": 7}}, {"odd": {"resourceType": "Flag"}}])
def test_a_value_reads_the_same_whatever_stands_beside_it(other):
    prefetch, records = request(**SOUND, **other).prefetch, Records()
    assert isinstance(prefetch["vitalSigns"], Document) == (not other)
    assert records.add(prefetch["vitalSigns"]).kinds == {"Observation"} and records.add(prefetch["conditions"]).is_null
    assert [observation.code.text for observation in records.of(fhir.Observation)] == ["Pulse"]


def test_a_flood_of_empty_values_is_not_decoded():
    flood = PULSE | {"note": [{}] * 200_000}
    assert "far more values" in Records().add(request(flood=flood).prefetch["flood"]).problem


def test_too_many_keys_are_refused_though_each_is_sound():
    with pytest.raises(MessageError, match="more than 200 keys"):
        request(**{str(number): PULSE for number in range(201)})
