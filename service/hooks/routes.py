"""The CDS Hooks routes: discovery, the calls and their feedback."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import msgspec
from flask import Blueprint, Response, g, request

from service.hooks.answer import NoPatient, answer
from service.hooks.catalog import SERVICES, Service, discovery
from service.hooks.messages import MAX_FEEDBACK_BYTES, MessageError, decode_feedback, decode_request
from service.ops.monitoring import note_gaps, note_outcome
from service.store.errors import StoreError
from service.store.kept_answers import add_kept_answers
from service.store.records import Call, Feedback
from service.web.errors import Refusal
from service.web.payloads import MAX_BYTES, PayloadError, TooLargeError, unpack
from service.web.runtime import runtime

Message = TypeVar("Message")


def blueprint() -> Blueprint:
    hooks = Blueprint("hooks", __name__, url_prefix="/cds-services")
    hooks.add_url_rule("/", "discovery", _discover, strict_slashes=False)
    for service in SERVICES:
        hooks.add_url_rule(f"/{service.id}", service.id, partial(_call, service), methods=["POST"])
        feedback = f"{service.id}/feedback"
        hooks.add_url_rule(f"/{feedback}", feedback, partial(_take_feedback, service), methods=["POST"])
    hooks.add_url_rule("/<path:unknown>", "unknown", _no_such_service, methods=["POST"])
    return hooks


def _discover() -> Response:
    return _json(discovery(runtime().assessor))


def _no_such_service(unknown: str) -> Response:
    ids = ", ".join(service.id for service in SERVICES)
    raise Refusal(404, "unknown-service", f"There is no such service. The ids are {ids}.")


def _call(service: Service) -> Response:
    running, issuer = runtime(), g.issuer
    settings, assessor = running.settings, running.assessor
    message = _receive(decode_request, MAX_BYTES)
    if message.hook != service.hook:
        raise Refusal(400, "wrong-hook", f"The service {service.id} answers only the hook {service.hook}.")
    now = time.time() if settings.clock == "now" else None
    kept = partial(add_kept_answers, running.store, issuer) if settings.has_review_page else None
    try:
        answered = answer(
            message, service, assessor, settings.servers_for(issuer), now, kept, explain=assessor.card_options.explain
        )
    except NoPatient as error:
        note_gaps(error.gaps)
        raise Refusal(412, "no-patient", str(error)) from None
    note_gaps(answered.gaps)

    cards = assessor.cards(answered.outcome)
    response = _json({"cards": cards if settings.mode == "live" else []})
    call = Call(
        client=issuer,
        fhir_server=str(answered.server or ""),
        service=service.id,
        mode=settings.mode,
        hook_instance=message.hook_instance,
        user_id=message.context.user_id,
    )
    running.store.record(call, answered.outcome, cards)
    note_outcome(answered.outcome, cards)
    return response


def _take_feedback(service: Service) -> Response:
    items = []
    for said in _receive(decode_feedback, MAX_FEEDBACK_BYTES):
        reason = said.override.reason
        item = Feedback(
            client=g.issuer,
            service=service.id,
            card=said.card,
            outcome=said.outcome,
            time=said.time,
            suggestions=tuple(suggestion.id for suggestion in said.accepted_suggestions or ()),
            reason_system=(reason and reason.system) or "",
            reason_code=(reason and reason.code) or "",
            comment=said.override.user_comment or "",
        )
        items.append(item)
    try:
        runtime().store.record_feedback(items)
    except StoreError:
        text = "The store is down, so this feedback was not recorded. Send it again later."
        raise Refusal(503, "store-down", text, {"Retry-After": "30"}) from None
    return _json({})


def _receive(decode: Callable[[bytes], Message], limit: int) -> Message:
    if request.content_encoding and request.content_encoding.lower() not in ("gzip", "identity"):
        raise Refusal(415, "encoding", "The body must be plain or gzipped.")
    try:
        return decode(unpack(_body(limit), limit))
    except TooLargeError as error:
        raise Refusal(413, "too-large", f"The body {error}.") from None
    except (PayloadError, MessageError) as error:
        raise Refusal(400, "bad-body", f"The body {error}.") from None


def _body(limit: int) -> bytes:
    """In one read. Flask's own stream copies it in small pieces, and cuts a chunked body short at the limit."""
    length = request.content_length
    if length is None:
        length = limit + 1 if request.environ.get("wsgi.input_terminated") else 0
    elif length > limit:
        raise TooLargeError(limit)
    try:
        return request.input_stream.read(length)
    except Exception:  # Each WSGI server has errors of its own for a stalled or badly chunked body.
        raise PayloadError("did not arrive whole") from None


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), content_type="application/json", headers={"Cache-Control": "no-store"})
