from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest

from service.demo import tickets
from service.demo.ehr import CLIENT_ID, Grant, Launch

# The worked example of RFC 7636, appendix B.
VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
ANSWERS = {
    "resourceType": "QuestionnaireResponse",
    "identifier": {"system": "urn:ietf:rfc:3986", "value": "urn:uuid:1"},
    "subject": {"reference": "Patient/af-low-risk"},
}


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def authorize(client, held):
    def ask(**changes):
        asked = {
            "response_type": "code",
            "client_id": CLIENT_ID,
            "redirect_uri": f"{held.url}/smart/callback",
            "launch": held.launches.issue(Launch("af-low-risk", "af-discharge")),
            "aud": f"{held.url}/fhir/samples",
            "state": "s&1",
            "scope": "launch openid fhirUser patient/Patient.read user/*.read",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
        }
        reply = client.get("/oauth/authorize", query_string=asked | changes)
        return dict(parse_qsl(urlsplit(reply.location).query)) if reply.location else reply.status_code

    return ask


@pytest.fixture
def exchange(client, held):
    def ask(granted, **changes):
        asked = {"grant_type": "authorization_code", "client_id": CLIENT_ID, "code": granted["code"]}
        asked |= {"redirect_uri": f"{held.url}/smart/callback", "code_verifier": VERIFIER}
        return client.post("/oauth/token", data=asked | changes).json

    return ask


def bearer(held, *scopes):
    return {"Authorization": f"Bearer {held.tokens.issue(Grant('af-low-risk', scopes))}"}


def test_a_launch_gives_its_context_and_a_signed_id_token(client, held, authorize, exchange):
    granted = authorize(nonce="n")
    reply = exchange(granted)
    assert granted["state"] == "s&1"
    assert [reply[name] for name in ("patient", "encounter", "appContext", "scope")] == [
        "af-low-risk",
        "af-low-risk-visit",
        "af-discharge",
        "launch openid fhirUser patient/Patient.read",
    ]
    found = client.get("/fhir/samples/.well-known/smart-configuration").json
    key = jwt.PyJWK(client.get(found["jwks_uri"]).json["keys"][0])
    claims = jwt.decode(reply["id_token"], key, audience=CLIENT_ID, issuer=found["issuer"])
    assert (claims["fhirUser"], claims["nonce"]) == (f"{held.url}/fhir/samples/Practitioner/made-up", "n")


@pytest.mark.parametrize("change", [{"client_id": "other"}, {"redirect_uri": "https://other.example/"}])
def test_an_unregistered_client_or_address_gets_no_redirect(authorize, change):
    assert authorize(**change) == 400


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge": ""}, "invalid_request"),
        ({"state": ""}, "invalid_request"),
        ({"launch": "guessed"}, "invalid_request"),
        ({"aud": "https://other.example/fhir"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"scope": "openid"}, "invalid_scope"),
    ],
)
def test_a_faulty_request_gets_an_error_and_no_code(authorize, change, error):
    granted = authorize(**change)
    assert (granted["error"], "code" in granted) == (error, False)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code_verifier": VERIFIER[::-1]}, "invalid_grant"),
        ({"code_verifier": "é" * 43}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_grant"),
        ({"redirect_uri": "https://other.example/"}, "invalid_grant"),
        ({"client_id": "other"}, "invalid_client"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
)
def test_a_faulty_exchange_gets_no_token(authorize, exchange, change, error):
    assert exchange(authorize(), **change)["error"] == error


def test_a_launch_and_a_code_work_once(held, authorize, exchange):
    launch = held.launches.issue(Launch("af-low-risk", None))
    granted = authorize(launch=launch)
    assert "access_token" in exchange(granted)
    assert (authorize(launch=launch)["error"], exchange(granted)["error"]) == ("invalid_request", "invalid_grant")


@pytest.mark.parametrize(
    ("path", "scope", "status"),
    [
        ("samples/Patient/af-low-risk", "patient/Patient.read", 200),
        ("samples/Patient/af-low-risk", "patient/*.r", 200),
        ("samples/Patient/af-blocked", "patient/*.read", 404),
        ("dropped/Patient/af-low-risk", "patient/*.read", 401),
        ("samples/Condition", "patient/Patient.read", 403),
        ("samples/Condition", "patient/Condition.write", 403),
        ("samples/Condition", "patient/Condition.r", 403),
        ("samples/Condition?_count=many", "patient/Condition.rs", 400),
        ("samples/Nonsense", "patient/*.rs", 404),
    ],
)
def test_a_token_opens_one_patient_within_its_scopes(client, held, path, scope, status):
    assert client.get(f"/fhir/{path}", headers=bearer(held, scope)).status_code == status


def test_a_search_for_another_patient_finds_nothing(client, held):
    headers = bearer(held, "patient/*.rs")
    assert "entry" in client.get("/fhir/samples/Condition?patient=Patient/af-low-risk", headers=headers).json
    assert "entry" not in client.get("/fhir/samples/Condition?patient=af-blocked", headers=headers).json


def test_a_token_expires(client, held, monkeypatch):
    headers, later = bearer(held, "patient/*.rs"), tickets.monotonic() + 3601
    monkeypatch.setattr(tickets, "monotonic", lambda: later)
    assert client.get("/fhir/samples/Condition", headers=headers).status_code == 401


def test_a_conditional_create_stores_once(client, held):
    headers = bearer(held, "patient/*.c") | {"If-None-Exist": "identifier=urn:ietf:rfc:3986%7Curn:uuid:1"}
    first, second = (client.post("/fhir/samples/QuestionnaireResponse", json=ANSWERS, headers=headers) for _ in "12")
    assert (first.status_code, second.status_code, first.location) == (201, 200, second.location)
    assert len(held.record("af-low-risk").contents.of("QuestionnaireResponse")) == 1


@pytest.mark.parametrize(
    ("kind", "body", "scope", "status"),
    [
        ("QuestionnaireResponse", ANSWERS, "patient/*.read", 403),
        ("QuestionnaireResponse", ANSWERS | {"subject": {"reference": "Patient/af-blocked"}}, "patient/*.c", 422),
        ("QuestionnaireResponse", [], "patient/*.c", 400),
        ("RiskAssessment", ANSWERS, "patient/*.c", 422),
        ("Patient", ANSWERS | {"resourceType": "Patient"}, "patient/*.c", 405),
    ],
)
def test_a_faulty_create_stores_nothing(client, held, kind, body, scope, status):
    before = held.record("af-low-risk").contents
    assert client.post(f"/fhir/samples/{kind}", json=body, headers=bearer(held, scope)).status_code == status
    assert held.record("af-low-risk").contents is before
