"""What a caller sends: a hook request, or feedback. Unknown fields and extensions are ignored."""

import codecs
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from typing import Annotated, Any, Generic, Literal, TypeVar, cast

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from mappers.decoding import Sound, as_document, is_a_flood
from mappers.records import Sent, reference_id
from service.ehr.addresses import is_id
from service.ehr.client import is_token

MAX_PREFETCH_KEYS = 200
MAX_FEEDBACK_BYTES = 1024 * 1024

Message = TypeVar("Message")
Value = TypeVar("Value", covariant=True)
Name = Annotated[str, Meta(min_length=1, max_length=1024)]


class MessageError(ValueError):
    """The message may quote the request, so it is for the caller and not for the log."""


class Context(Struct, rename="camel"):
    user_id: Name
    patient_id: Name
    encounter_id: str | None = None
    draft_orders: Raw = Raw()

    def __post_init__(self) -> None:
        for name, value in (("patientId", self.patient_id), ("encounterId", self.encounter_id)):
            if value and not is_id(value):
                raise ValueError(f"{name} must be a bare FHIR id")

    @property
    def user_is_clinician(self) -> bool:
        return not {"patient", "person", "relatedperson"} & set(self.user_id.strip().lower().split("/"))


class Authorization(Struct):
    access_token: Annotated[str, Meta(max_length=65_536)]
    patient: str | None = None

    def __post_init__(self) -> None:
        if not is_token(self.access_token):
            raise ValueError("access_token is empty, or holds characters that no bearer token has")

    def __repr__(self) -> str:
        return "Authorization(...)"


class _PrefetchKey(str):
    """A type that msgspec asks us to build, so that keys are counted before millions of them fill the memory."""


class _Request(Struct, Generic[Value], rename="camel"):
    hook: Name
    hook_instance: Name
    context: Context
    fhir_server: Annotated[str, Meta(max_length=2048)] | None = None
    fhir_authorization: Authorization | None = None
    prefetch: Mapping[_PrefetchKey, Value] | None = None

    def __post_init__(self) -> None:
        if self.hook == "order-sign" and not _is_object(self.context.draft_orders):
            raise ValueError("order-sign needs a Bundle in context.draftOrders")
        if self.hook == "encounter-discharge" and not self.context.encounter_id:
            raise ValueError("encounter-discharge needs context.encounterId")
        # A server may answer such a token with empty lists, which would read as a clean chart.
        granted = self.fhir_authorization and self.fhir_authorization.patient
        if granted and reference_id(granted) != self.context.patient_id:
            raise ValueError("fhirAuthorization is for another patient than context.patientId")


HookRequest = _Request[Sent]
_SoundRequest = _Request[Sound | None]
_RawRequest = _Request[Raw]


class Coding(Struct):
    system: str | None = None
    code: str | None = None


class OverrideReason(Struct, rename="camel"):
    reason: Coding | None = None
    user_comment: str | None = None


class AcceptedSuggestion(Struct):
    id: Name


class CardFeedback(Struct, rename="camel"):
    card: Name
    outcome: Literal["accepted", "overridden"]
    outcome_timestamp: datetime
    accepted_suggestions: list[AcceptedSuggestion] | None = None
    override_reason: OverrideReason | None = None
    # Epic's spelling, for what is still one object.
    override_reasons: OverrideReason | None = None

    def __post_init__(self) -> None:
        if not 2000 <= self.outcome_timestamp.year < 9000:
            raise ValueError("outcomeTimestamp is not a time at which a card could have been shown")

    @property
    def time(self) -> float:
        return self.outcome_timestamp.replace(tzinfo=self.outcome_timestamp.tzinfo or UTC).timestamp()

    @property
    def override(self) -> OverrideReason:
        return self.override_reason or self.override_reasons or OverrideReason()


class _FeedbackRequest(Struct):
    feedback: Annotated[list[CardFeedback], Meta(min_length=1)]


def decode_request(body: bytes) -> HookRequest:
    """A sound request takes one call. Otherwise the prefetch values stay undecoded, so a bad one spoils only itself."""
    if not is_a_flood(body):
        with suppress(MessageError):
            sound = _decode_request(body, _SoundRequest)
            documents = {key: value and as_document(value) for key, value in (sound.prefetch or {}).items()}
            return cast("HookRequest", replace(sound, prefetch=documents))
    return _decode_request(body, _RawRequest)


def _decode_request(body: bytes, shape: type[Message]) -> Message:
    keys = count(1)

    def prefetch_key(_: type, key: str) -> _PrefetchKey:
        if next(keys) > MAX_PREFETCH_KEYS:
            raise ValueError(f"more than {MAX_PREFETCH_KEYS} keys")
        return _PrefetchKey(key)

    return _decode(body, shape, "a CDS Hooks request", dec_hook=prefetch_key)


def decode_feedback(body: bytes) -> list[CardFeedback]:
    return _decode(body, _FeedbackRequest, "CDS Hooks feedback").feedback


def _decode(
    body: bytes, shape: type[Message], name: str, dec_hook: Callable[[type, Any], Any] | None = None
) -> Message:
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=shape, dec_hook=dec_hook)
    except msgspec.ValidationError as error:
        raise MessageError(f"is not {name}: {str(error)[:300]}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise MessageError(f"is not valid JSON: {error}") from None
    except RecursionError:
        raise MessageError("is nested too deeply") from None


def _is_object(value: Raw) -> bool:
    return bytes(memoryview(value)[:1]) == b"{"
