"""Concurrent callers, each of whom checks that a reply is the one that its patient gets from an idle service."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from random import Random
from typing import Literal
from urllib.parse import urlsplit

Result = Literal["right", "withheld", "dropped", "error", "leaked"]

PATIENT_ID = re.compile(rb"made-up-\d+")
REPLY_SECONDS = 30


@dataclass(frozen=True)
class Patient:
    id: str
    request: bytes
    prefetched: bool


@dataclass(frozen=True)
class Call:
    patient: Patient
    start: float
    end: float
    result: Result
    cards: tuple[str, ...] = ()  # uuids


class Callers:
    def __init__(self, url: str, authorization: Callable[[], str], patients: Sequence[Patient]) -> None:
        self._url = urlsplit(url)
        self._authorization = authorization
        self._patients = patients
        self._expected = {patient.id: _substance(self._post(patient)[1]) for patient in patients}
        if not all(b'"ServiceRequest"' in expected for expected in self._expected.values()):
            raise RuntimeError("an idle service did not suggest discharge for every patient")

    @contextmanager
    def calling(self, count: int) -> Iterator[list[Call]]:
        """Each calls again as soon as it has its answer."""
        calls: list[Call] = []
        stop = threading.Event()

        def keep_calling(seed: int) -> None:
            random = Random(seed)
            while not stop.is_set():
                calls.append(self._call(random.choice(self._patients)))

        with ThreadPoolExecutor(count) as pool:
            callers = pool.map(keep_calling, range(count))
            try:
                yield calls
            finally:
                stop.set()
            list(callers)  # Raises what any of them raised.

    def _call(self, patient: Patient) -> Call:
        start = time.monotonic()
        try:
            status, reply = self._post(patient)
        except (ConnectionError, HTTPException):
            return Call(patient, start, time.monotonic(), "dropped")
        except TimeoutError:
            return Call(patient, start, time.monotonic(), "error")
        cards = tuple(card["uuid"] for card in json.loads(reply).get("cards", ()))
        return Call(patient, start, time.monotonic(), self._judge(patient, status, reply), cards)

    def _judge(self, patient: Patient, status: int, reply: bytes) -> Result:
        if set(PATIENT_ID.findall(reply)) - {patient.id.encode()}:
            return "leaked"
        if status == 200 and _substance(reply) == self._expected[patient.id]:
            return "right"
        said_so = status == 412 or (status == 200 and b'"incomplete-chart"' in reply)
        return "withheld" if said_so and b'"suggestions"' not in reply else "error"

    def _post(self, patient: Patient) -> tuple[int, bytes]:
        headers = {"Content-Type": "application/json", "Authorization": self._authorization()}
        with closing(HTTPConnection(self._url.netloc, timeout=REPLY_SECONDS)) as connection:
            connection.request("POST", self._url.path, patient.request, headers)
            response = connection.getresponse()
            return response.status, response.read()


def _substance(reply: bytes) -> bytes:
    """What neither the passing minutes nor new uuids change: every input, its source, the scores and the order."""
    parts = [
        (card["summary"], card.get("extension"), [each["actions"] for each in card.get("suggestions", ())])
        for card in json.loads(reply).get("cards", ())
    ]
    return json.dumps(parts).encode()
