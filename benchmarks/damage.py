"""Seeded ways to spoil a FHIR document or a hook request, in its structure and in its bytes."""

import codecs
import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from typing import Any

from msgspec import inspect

from benchmarks.charts import LOINC, RXNORM, SNOMED, Json
from mappers.resources import VIEWS
from pathways import PATHWAYS

Place = tuple[Any, Any]  # a dict and a key, or a list and an index

SYSTEMS = {"loinc": LOINC, "snomed": SNOMED, "rxnorm": RXNORM, "icd10": "http://hl7.org/fhir/sid/icd-10-cm"}
NUMBERS = (0, -0.0, 1, -1, 0.5, 3, 17, 40, 99.9, 250, 1e6, 1e-320, 1e308, -1e308, 2**63, 10**400)
TEXTS = (
    *("", " ", "\x00", "\u202e", "\ud800", "İ" * 300, "x" * 5000, "a\r\nb", "²", "١٢", "%s {0} {", "/", "#", "|"),
    *("NaN", "inf", "-Infinity", "1e999", "<0.01", ">=", "<", ">", ">1e308", "1,5", "120/80", "/80", "5-10", "10-5"),
    *("negative", "positive", "normal", "true", "<b>x</b> [a](https://made-up.example) ![b](c) <https://d.example>"),
)
TIMES = (
    *(
        "0000",
        "0001-01-01",
        "0001-01-01T00:00:00+14:00",
        "1900",
        "1969-12-31T23:59:59Z",
        "2024-02-29",
        "2026",
        "2026-01",
    ),
    *("2026-02-30", "2026-13", "2026-01-15T24:00:00Z", "2026-01-15T14:00", "2026-01-15T13:59:60Z", "20260115"),
    *("2026-01-15T14:00:00+23:59", "2026-01-15T14:00:00-99:00", "9999", "9999-12-31", "9999-12-31T23:59:59-12:00"),
)
STATUSES = (
    *("active", "amended", "arrived", "cancelled", "completed", "draft", "entered-in-error", "final", "finished"),
    *(
        "in-progress",
        "not-done",
        "on-hold",
        "planned",
        "preliminary",
        "provisional",
        "registered",
        "stopped",
        "unknown",
    ),
)
JUNK: tuple[Any, ...] = (None, True, False, [], {}, [None], [[]], [{}], {"": {}}, *NUMBERS, *TEXTS)
SPLINTERS = (
    b'"',
    b"\\",
    b"\\u",
    b"\\ud800",
    b"\xff",
    b"\x00",
    b"\xc3",
    b"{",
    b"]",
    b",",
    b"NaN",
    b"1e999",
    b"[" * 3000,
)
TIME_WORDS = ("date", "time", "instant", "issued", "authored", "start", "end", "lastupdated", "authoredon")


def places(value: Any) -> Iterator[Place]:
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


class Damager:
    """Most of its changes are well formed, since a change that the parser refuses tests nothing behind the parser."""

    def __init__(self, charts: Iterable[Json], now: datetime) -> None:
        self._now = now
        self._resources = [entry["resource"] for chart in charts for entry in chart["entry"]]
        self._seen: dict[str, list[Any]] = defaultdict(list)
        for holder, key in places(self._resources):
            self._seen[key].append(holder[key])
        self._seen["linkId"] += [name for pathway in PATHWAYS.values() for name in pathway.inputs]
        self._seen["status"] = list(STATUSES)
        self._views = {kind: inspect.type_info(view) for kind, view in VIEWS.items()}
        self._codings = _codings_by_concept()

    def damage(self, document: Json, random: Random) -> bytes:
        """Changes `document` on the way."""
        ways = (self._alter, self._junk, self._remove, self._add_field, self._add_resource)
        in_bytes = random.random() < 0.25
        for way in random.choices(ways, (5, 2, 2, 3, 3), k=random.choice((0, 1) if in_bytes else (1, 1, 2, 3, 5, 9))):
            if found := list(places(document)):
                way(found, random)
        data = json.dumps(document).encode()
        return _damage_bytes(data, random) if in_bytes else data

    def _alter(self, found: list[Place], random: Random) -> None:
        holder, key = random.choice(found)
        match holder[key]:
            case bool(value):
                holder[key] = not value
            case int(value) | float(value):
                scaled = value * random.lognormvariate(0, 0.7) if abs(value) < 1e9 else 0
                holder[key] = random.choice((scaled, random.choice(NUMBERS), str(value)))
            case str():
                holder[key] = self._text(str(key), random)
            case {"coding": _}:
                holder[key] = self._concept(random)
            case [first, *_] as members:
                members.insert(random.randrange(len(members) + 1), deepcopy(first))
            case _:
                holder[key] = deepcopy(random.choice(self._seen.get(key) or JUNK))

    def _junk(self, found: list[Place], random: Random) -> None:
        holder, key = random.choice(found)
        holder[key] = random.choice((deepcopy(random.choice(JUNK)), deepcopy(random.choice(JUNK)), [holder[key]]))

    def _remove(self, found: list[Place], random: Random) -> None:
        holder, key = random.choice(found)
        del holder[key]

    def _add_field(self, found: list[Place], random: Random) -> None:
        """One that we read and the samples may lack."""
        if resources := [holder for holder, key in found if key == "resourceType" and str(holder[key]) in VIEWS]:
            resource = random.choice(resources)
            resource |= self._invent("", self._views[resource["resourceType"]], random, share=0.2)

    def _add_resource(self, found: list[Place], random: Random) -> None:
        kind = random.choice(list(VIEWS))
        invented = {"resourceType": kind, **self._invent("", self._views[kind], random, share=0.5)}
        resource = random.choice((invented, deepcopy(random.choice(self._resources))))
        resource.pop("subject", None)  # With none, it is this patient's.
        if "code" in resource and random.random() < 0.5:
            resource["code"] = self._concept(random)
        if lists := [holder[key] for holder, key in found if key == "entry" and isinstance(holder[key], list)]:
            random.choice(lists).append({"resource": resource})

    def _invent(self, name: str, shape: inspect.Type, random: Random, share: float) -> Any:
        match shape:
            case inspect.UnionType(types=types):
                filled = [each for each in types if not isinstance(each, inspect.NoneType)]
                return self._invent(name, random.choice(filled), random, share)
            case inspect.StructType(cls=view) if view.__name__ == "Concept":
                return self._concept(random)
            case inspect.StructType(fields=fields):
                chosen = [field for field in fields if random.random() < share]
                inner = share * 0.8 if name else 0.7  # Items nest, so the share must fall.
                return {
                    field.encode_name: self._invent(field.encode_name, field.type, random, inner) for field in chosen
                }
            case inspect.VarTupleType(item_type=item) | inspect.ListType(item_type=item):
                return [self._invent(name, item, random, share) for _ in range(random.choice((1, 1, 2)))]
            case inspect.BoolType():
                return random.random() < 0.5
            case inspect.IntType() | inspect.FloatType():
                return random.choice(NUMBERS)
        return self._text(name, random)

    def _text(self, name: str, random: Random) -> str:
        if random.random() < 0.2:
            return random.choice(TEXTS)
        if name.lower().endswith(TIME_WORDS):
            near = self._now + timedelta(minutes=random.choice((-1, -1, -1, 1)) * 10 ** random.uniform(0, 6))
            return random.choice((random.choice(TIMES), near.isoformat(), near.isoformat(), f"{near:%Y-%m-%d}"))
        seen = random.choice(self._seen.get(name) or TEXTS)
        return seen if isinstance(seen, str) else random.choice(TEXTS)

    def _concept(self, random: Random) -> Json:
        coding = dict(random.choice(random.choice(self._codings)))
        text = {"text": self._text("text", random)}
        return random.choice(
            ({"coding": [coding]}, {"coding": [coding]} | text, text, {"coding": [{"code": random.choice(STATUSES)}]})
        )


def _codings_by_concept() -> list[list[Json]]:
    """So that a concept with one code comes up as often as one with hundreds."""
    codings = defaultdict(list)
    for table in sorted((files("mappers") / "data" / "codes").iterdir(), key=lambda table: table.name):
        for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
            if row["system"] in SYSTEMS:
                codings[row["concept"]].append({"system": SYSTEMS[row["system"]], "code": row["code"]})
    return list(codings.values())


def _damage_bytes(data: bytes, random: Random) -> bytes:
    if random.random() < 0.1:
        data = random.choice((gzip.compress(data, 1, mtime=0), codecs.BOM_UTF8 + data, data.decode().encode("utf-16")))
    for _ in range(random.choice((1, 1, 2, 4))):
        start = random.randrange(len(data) + 1)
        end = start + random.choice((0, 1, 1, 1, 8, 200, len(data)))
        new = (b"", random.randbytes(1), b"%d" % random.randrange(10), random.choice(SPLINTERS), data[start:end] * 2)
        data = data[:start] + random.choice(new) + data[end:]
    return data
