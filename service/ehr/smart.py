"""The client's side of SMART App Launch. authlib words the requests, and our own bounded transport sends them."""

import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urljoin

import jwt
import msgspec
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from service.ehr.addresses import BaseUrl, is_id, is_loopback
from service.ehr.client import is_token
from service.ehr.transport import FetchError, send

SECONDS = 10
MAX_REPLY_BYTES = 1 << 20
CLOCK_LEEWAY_SECONDS = 300
WRITTEN = ("QuestionnaireResponse", "RiskAssessment")
USER = re.compile(r"(?:https?://\S+/)?(?P<kind>[A-Za-z]+)/[^\s/]+")


class LaunchError(Exception):
    """What the EHR's authorization server did wrong, in fixed words."""


class Configuration(msgspec.Struct, frozen=True):
    authorization_endpoint: str
    token_endpoint: str
    issuer: str | None = None
    capabilities: tuple[str, ...] | None = None


class _TokenReply(msgspec.Struct, rename={"app_context": "appContext"}):
    access_token: str
    token_type: str
    expires_in: float | None = None
    patient: str | None = None
    encounter: str | None = None
    id_token: str | None = None
    app_context: object = None


class Grant(msgspec.Struct, frozen=True):
    token: str
    seconds: float | None
    patient_id: str
    encounter_id: str | None
    user: str  # a reference; empty if the EHR did not say
    app_context: str

    @property
    def user_kind(self) -> str:
        found = USER.fullmatch(self.user)
        return found["kind"] if found else ""


def discover(iss: str) -> Configuration:
    server = BaseUrl.parse(iss)
    body = _ask("SMART configuration", "GET", f"{server}/.well-known/smart-configuration", {})
    try:
        found = msgspec.json.decode(body, type=Configuration)
        # SMART asks that an older server's relative endpoints be resolved against its base.
        authorize, token = (urljoin(iss, url) for url in (found.authorization_endpoint, found.token_endpoint))
        endpoints = [BaseUrl.parse(url.partition("?")[0]) for url in (authorize, token)]
    except (ValueError, RecursionError):
        raise LaunchError("its SMART configuration names no authorization and token endpoints") from None
    for url in endpoints:
        if url.scheme != "https" and url.origin != server.origin and not (_is_local(url) and _is_local(server)):
            raise LaunchError("its SMART endpoints do not use https")
    return msgspec.structs.replace(found, authorization_endpoint=authorize, token_endpoint=token)


def _is_local(url: BaseUrl) -> bool:
    return is_loopback(url.host)


def scopes(kinds: Iterable[str], configuration: Configuration) -> list[str]:
    """What we write we also read, since a conditional create is a search too."""
    offered = configuration.capabilities or ()
    read, write = ("rs", "c") if "permission-v2" in offered and "permission-v1" not in offered else ("read", "write")
    reads = (f"patient/{kind}.{read}" for kind in sorted({*kinds, "Medication", *WRITTEN}))
    return ["launch", "openid", "fhirUser", *reads, *(f"patient/{kind}.{write}" for kind in WRITTEN)]


@dataclass(frozen=True)
class SmartApp:
    """This service, as it is registered with the EHR."""

    client_id: str
    client_secret: str | None
    redirect_uri: str

    def authorization_url(
        self, iss: str, configuration: Configuration, scope: list[str], *, launch: str, state: str, verifier: str
    ) -> str:
        """`iss` is as the EHR spelled it, since it may compare `aud` letter by letter."""
        url: str = prepare_grant_uri(
            configuration.authorization_endpoint,
            self.client_id,
            "code",
            self.redirect_uri,
            scope,
            state,
            launch=launch,
            aud=iss,
            code_challenge=create_s256_code_challenge(verifier),
            code_challenge_method="S256",
        )
        return url

    def exchange(self, configuration: Configuration, code: str, verifier: str) -> Grant:
        form = prepare_token_request("authorization_code", "", self.redirect_uri, code=code, code_verifier=verifier)
        auth = ClientAuth(self.client_id, self.client_secret, "client_secret_basic" if self.client_secret else "none")
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        url, signed, form = auth.prepare("POST", configuration.token_endpoint, headers, form)
        body = _ask("token endpoint", "POST", url, signed, form.encode())
        try:
            reply = msgspec.json.decode(body, type=_TokenReply, strict=False)
        except (ValueError, RecursionError):
            raise LaunchError("its token endpoint gave no access token") from None
        if reply.token_type.lower() != "bearer" or not is_token(reply.access_token):
            raise LaunchError("its token endpoint gave no bearer token")
        if not reply.patient or not is_id(reply.patient):
            raise LaunchError("it did not say which patient is open")
        return Grant(
            token=reply.access_token,
            seconds=reply.expires_in,
            patient_id=reply.patient,
            encounter_id=reply.encounter if reply.encounter and is_id(reply.encounter) else None,
            user=self._user(reply.id_token or "", configuration),
            app_context=reply.app_context if isinstance(reply.app_context, str) else "",
        )

    def _user(self, id_token: str, configuration: Configuration) -> str:
        """It came straight from the token endpoint, so TLS stands in for its signature (OpenID Connect 3.1.3.7)."""
        try:
            claims = jwt.decode(
                id_token,
                options={"verify_signature": False, "verify_exp": True, "verify_aud": True, "verify_iss": True},
                audience=self.client_id,
                issuer=configuration.issuer,
                leeway=CLOCK_LEEWAY_SECONDS,
            )
        except jwt.InvalidTokenError:
            return ""
        user = claims.get("fhirUser")
        return user if isinstance(user, str) and USER.fullmatch(user) else ""


def _ask(what: str, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None) -> bytes:
    headers = {"Accept": "application/json", **headers}
    deadline = time.monotonic() + SECONDS
    try:
        reply = send(method, url, headers=headers, body=body, deadline=deadline, max_bytes=MAX_REPLY_BYTES)
    except FetchError as error:
        raise LaunchError(f"its {what} could not be reached ({error.reason})") from None
    if reply.status != 200:
        raise LaunchError(f"its {what} answered HTTP {reply.status}")
    return reply.body
