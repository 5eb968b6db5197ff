"""A marked patient and token go down every error path, and must not come out in the log or the metrics."""

import io
import json
import logging

import pytest

from harness.signer import Signer
from service.config.assessor import Assessor
from service.ehr import client, reads
from service.ops import logs
from tests.service.caller import FEEDBACK, PUBLIC_URL, resources
from tests.service.fhir_server import bundle, hang_up, outcome, raw, reply, stall

MARK = "zqmarkqz"
EHR = Signer()
HOOK = "/cds-services/cardiac-risk"
SERVER_FAULTS = [
    *(reply(outcome(text=MARK), status) for status in (200, 401, 404, 429, 500)),
    reply(f"<html>{MARK}</html>".encode()),
    reply({"resourceType": MARK}),
    reply(bundle({"resourceType": "Condition", "id": MARK, "code": [MARK]}, next_url=f"?loop={MARK}")),
    reply(bundle(next_url=f"/elsewhere/{MARK}")),
    reply(b"", 302, Location=f"/elsewhere/{MARK}"),
    reply(MARK.encode(), Content_Encoding="gzip"),
    raw(f"{MARK}\r\n\r\n".encode()),
    raw(f"HTTP/1.1 200 {MARK}\r\nno colon {MARK}\r\n\r\n".encode()),
    hang_up,
]


@pytest.fixture
def written():
    """Everything that any logger writes, at any level, as the server would format it."""
    stream, root = io.StringIO(), logging.getLogger()
    handler, level = logging.StreamHandler(stream), root.level
    handler.setFormatter(logs.JsonFormatter())
    root.addHandler(handler)
    root.setLevel(logging.DEBUG)
    yield stream
    root.removeHandler(handler)
    root.setLevel(level)


def crash(*arguments):
    try:
        raise KeyError(MARK)
    except KeyError as error:
        raise ValueError(f"{MARK} {arguments}") from error


def test_no_path_leaks_the_patient_or_the_token(start, fhir, tmp_path, written, monkeypatch):
    monkeypatch.setattr(client, "_PAUSES", (0, 0, 0))
    fhir.resources = json.loads(json.dumps(resources()).replace("af-low-risk", MARK))
    clients = [EHR.client(tmp_path), {"issuer": "keys down", "jwks": f"{fhir.url}/keys"}]
    (tmp_path / "file").touch()
    ehr = start(fhir_servers=fhir.url, clients=clients)
    hasty = start(fhir_servers=fhir.url, clients=clients, fetch_seconds=0.05)
    storeless = start(clients=clients, database_url=f"sqlite:///{tmp_path}/file/store.db")
    full = ehr.request(fhir, token=MARK, userId=f"Practitioner/{MARK}") | {"hookInstance": MARK}
    bare = full | {"prefetch": {MARK: MARK}}
    patient_only = full | {"prefetch": {"patient": full["prefetch"]["patient"]}}
    feedback = FEEDBACK | {"card": MARK, "outcome": "overridden", "overrideReason": {"userComment": MARK}}
    tokens = []

    def status(body, path=HOOK, to=ehr, token=None, method="POST", **headers):
        tokens.append(token or EHR.bearer(PUBLIC_URL + path, sub=MARK))
        headers |= {"Authorization": tokens[-1], "Origin": MARK, "User-Agent": MARK}
        data = body if isinstance(body, str) else json.dumps(body)
        return to.http.open(f"{path}?{MARK}", method=method, data=data, headers=headers).status_code

    assert status(full) == status(bare) == status(full, to=storeless) == 200
    assert status({"feedback": [feedback]}, f"{HOOK}/feedback") == 200
    assert status(full, token=tokens[0]) == status(full, token=f"Bearer {MARK}") == 401
    for header, claims in (({"kid": MARK}, {}), ({"crit": [MARK]}, {}), ({}, {"iss": MARK}), ({}, {"aud": MARK})):
        assert status(full, token=EHR.bearer(PUBLIC_URL + HOOK, header, **claims)) == 401
    assert status(full, token=EHR.bearer(PUBLIC_URL + HOOK, iss="keys down")) == 503
    assert status(MARK) == status(full | {"hook": MARK}) == status(full | {"context": MARK}) == 400
    assert status({"feedback": [feedback | {"outcome": MARK}]}, f"{HOOK}/feedback") == 400
    assert status(full, to=start(), Host=MARK) == 403
    assert status(full, f"/cds-services/{MARK}") == status(full, f"/{MARK}") == 404
    assert status(full, method=MARK) == 405
    assert status(bare | {"fhirServer": f"{fhir.url}/{MARK}"}) == 412
    assert status(MARK * 200_000, f"{HOOK}/feedback") == 413
    assert status(full, **{"Content-Encoding": MARK}) == 415
    assert status({"feedback": [feedback]}, f"{HOOK}/feedback", to=storeless) == 503
    for fault in SERVER_FAULTS:
        fhir.faults = {"Condition": fault, "Patient": fault}
        assert (status(patient_only), status(bare)) == (200, 412)
    fhir.faults = {"": stall}
    assert status(patient_only, to=hasty) == 200
    fhir.faults = {}
    for owner, name in ((Assessor, "cards"), (Assessor, "assess"), (reads, "holds_only_others")):
        monkeypatch.setattr(owner, name, crash)
        assert status(bare) == 500
    storeless.runtime.store.flush()

    seen = written.getvalue() + ehr.metrics() + hasty.metrics() + storeless.metrics()
    assert MARK not in seen.lower()
    assert not any(token.rpartition(".")[2] in seen for token in tokens)
    lines = [json.loads(line) for line in written.getvalue().splitlines()]
    assert sum(line["message"] == "request" for line in lines) == len(tokens)
    assert any(line.get("gaps", {}).get("conditions") == "HTTP 429" for line in lines)
    [error, cause] = [line for line in lines if line["message"] == "request crashed"][-1]["errors"]
    assert (error["type"], cause["type"], error["frames"][-1].endswith("in crash")) == ("ValueError", "KeyError", True)


def test_another_librarys_line_is_only_its_place(written):
    logging.getLogger("sqlalchemy.engine").warning(f"row {MARK}")
    assert MARK not in written.getvalue()
    assert "test_privacy.py" in json.loads(written.getvalue())["message"]


def test_a_crash_while_an_error_is_being_sent_does_not_log_the_path(start, written):
    ehr = start()
    ehr.app.after_request(crash)
    assert ehr.http.get(f"/{MARK}").status_code == 500
    assert "ValueError" in written.getvalue() and MARK not in written.getvalue()
