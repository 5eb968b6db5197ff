"""An EHR on loopback that launches SMART apps, guards its charts with tokens and takes writes."""

import base64
import hashlib
import json
import secrets
import time
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.service.fhir_server import FhirServer, bundle, outcome, reply

CLIENT_ID = "made-up-app"


def write_key(path, key=None):
    """Writes a private key, and returns its public half."""
    key = key or ec.generate_private_key(ec.SECP384R1())
    pem = serialization.Encoding.PEM
    path.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    return key.public_key()


class SmartEhr(FhirServer):
    def __init__(self, resources=()):
        super().__init__(resources)
        self.RequestHandlerClass = type("Handler", (_Smart, self.RequestHandlerClass), {})

    def reset(self, resources=()):
        super().reset(resources)
        origin = self.base.origin
        self.configuration = {"authorization_endpoint": f"{origin}/authorize", "token_endpoint": f"{origin}/token"}
        self.claims = {"fhirUser": "Practitioner/doctor"}
        self.token_reply = {}
        self.write_faults = {}  # by resource type
        self.hides_writes = False
        self.screen = ""  # the HTML of its own page
        self.authorizations = {}  # by code
        self.token_requests = []
        self.writes = []

    def launch_query(self, patient_id):
        return urlencode({"iss": self.url, "launch": patient_id})

    def authorize(self, url):
        """The URL that the browser is sent back to."""
        asked = dict(parse_qsl(urlsplit(url).query))
        code = secrets.token_urlsafe()
        self.authorizations[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def token(self, form):
        if form["grant_type"] != "authorization_code":
            return reply({"access_token": "the-secret-token", "token_type": "bearer"} | self.token_reply)
        asked = self.authorizations.get(form["code"])
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if not asked or (asked["code_challenge"], asked["redirect_uri"]) != (challenge.decode(), form["redirect_uri"]):
            return reply({"error": "invalid_grant"}, 400)
        claims = {"aud": CLIENT_ID, "exp": time.time() + 60} | self.claims
        granted = {
            "access_token": "the-secret-token",
            "token_type": "Bearer",
            "expires_in": 600,
            "patient": asked["launch"],
            "id_token": jwt.encode(claims, "a key that nobody checks, 32 bytes long"),
        }
        return reply(granted | self.token_reply)

    def create(self, resource, condition):
        kind = resource["resourceType"]
        self.writes.append(resource)
        if kind in self.write_faults:
            return self.write_faults[kind]
        wanted = unquote(condition).rpartition("|")[2]
        for held in self.held(kind):
            if wanted in json.dumps(held.get("identifier")):
                return reply(held)
        created = resource | {"id": f"made-{len(self.writes)}"}
        if not self.hides_writes:
            self.resources.append(created)
        return reply(b"", 201, Location=f"{self.url}/{kind}/{created['id']}/_history/1")

    def held(self, kind):
        return [resource for resource in self.resources if resource["resourceType"] == kind]

    def answer(self, target):
        found = super().answer(target)
        if found and found["resourceType"] == "Bundle":
            subject = {"reference": f"Patient/{dict(parse_qsl(urlsplit(target).query))['patient']}"}
            matches = (entry["resource"] for entry in found.get("entry", []))
            return bundle(*(each for each in matches if subject in (each.get("subject"), each.get("patient"))))
        return found


class _Smart:
    def do_GET(self):
        if self.path == "/fhir/.well-known/smart-configuration":
            self.server.calls.append(self.path)
            return reply(self.server.configuration)(self)
        if self.path == "/screen":
            return reply(self.server.screen.encode(), Content_Type="text/html")(self)
        if self.path.startswith("/authorize"):
            return reply(b"", 302, Location=self.server.authorize(self.path))(self)
        return super().do_GET() if self.headers["Authorization"] else reply(outcome(), 401)(self)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/token":
            self.server.token_requests.append((self.headers, dict(parse_qsl(body))))
            return self.server.token(dict(parse_qsl(body)))(self)
        if self.headers["Authorization"] != "Bearer the-secret-token":
            return reply(outcome(), 401)(self)
        return self.server.create(json.loads(body), self.headers["If-None-Exist"])(self)
