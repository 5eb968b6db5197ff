"""Codes and names → concepts, from the tables in `data/` and a site's own."""

import csv
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from mappers.facts import VisitKind
from mappers.options import MapperOptions

DATA = Path(__file__).parent / "data"
NOTHING: frozenset[str] = frozenset()
# In these systems a code's prefix is its parent, and the dot is optional.
CLASSIFICATIONS = frozenset({"icd10", "icd9", "icd9-procedure", "icd10-pcs", "atc", "cpt"})
VISIT_CONCEPTS: dict[str, VisitKind] = {
    "inpatient_stay": "inpatient",
    "emergency_visit": "emergency",
    "observation_visit": "observation",
}
WORD = re.compile(r"[^\W_]+")
DRUG_WORD = re.compile(r"[^\W\d_]+|\d+")  # "ELIQUIS5MG" holds a name
LABEL_BREAK = re.compile(r"[,;]|\s/\s")


def plain(text: str) -> str:
    """Lower case, with punctuation as single spaces.

    >>> plain("A-Fib (RVR)")
    'a fib rvr'
    """
    return " ".join(WORD.findall(text.lower()))


def rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def read_toml(name: str) -> dict[str, dict[str, object]]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


class WordTable:
    """Phrases that name a concept wherever they stand in a name, rule it out, or are to be skipped in seeking it."""

    def __init__(self, table: Iterable[dict[str, str]]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str, str]]] = {}
        for row in table:
            phrase = DRUG_WORD.findall(row["words"].lower())
            entry = (phrase, sys.intern(row["concept"]), sys.intern(row["match"]))
            self._by_first_word.setdefault(phrase[0], []).append(entry)

    def find(self, text: str) -> tuple[frozenset[str], frozenset[str]]:
        """The concepts that the text names, and those that it rules out."""
        words = DRUG_WORD.findall(text.lower())
        found: dict[str, set[tuple[str, int]]] = {"word": set(), "exclude": set(), "skip": set()}
        for at, word in enumerate(words):
            for phrase, concept, match in self._by_first_word.get(word, ()):
                if words[at : at + len(phrase)] == phrase:
                    covered = len(phrase) if match == "skip" else 1
                    found[match].update((concept, place) for place in range(at, at + covered))
        excluded = frozenset(concept for concept, _ in found["exclude"])
        return frozenset(concept for concept, _ in found["word"] - found["skip"]) - excluded, excluded


class _BuiltIn:
    """The tables in `data/`. They take megabytes, so all of a site's terminologies share them."""

    def __init__(self) -> None:
        self._alike: dict[frozenset[str], frozenset[str]] = {}
        self.systems = {
            uri.lower().rstrip("/"): name for name, uris in read_toml("systems.toml").items() for uri in (name, *uris)
        }
        self.matches: dict[str, dict[tuple[str, str], frozenset[str]]] = {"exact": {}, "prefix": {}, "exclude": {}}
        for path in sorted((DATA / "codes").glob("*.tsv")):
            for row in rows(path):
                table, key = self.matches[row["match"]], _key(sys.intern(row["system"]), row["code"])
                table[key] = self._shared(table.get(key, NOTHING) | {row["concept"]})

        self.labels: dict[str, frozenset[str]] = {}
        for row in rows(DATA / "labels.tsv"):
            label = plain(row["label"])
            self.labels[label] = self._shared(self.labels.get(label, NOTHING) | {row["concept"]})
        words = list(rows(DATA / "words.tsv"))
        self.drugs = WordTable(row for row in words if row["kind"] == "drug")
        self.orders = WordTable(row for row in words if row["kind"] == "order")
        self.hints = WordTable(row for row in words if row["kind"] == "hint")
        self.procedures = WordTable(row for row in words if row["kind"] == "procedure")

        named = ((row["concept"] for row in words), read_toml("units.toml"), VISIT_CONCEPTS)
        self.concepts = NOTHING.union(*self._alike, *named)
        self.mimic = MapperOptions(**read_toml("mimic.toml"))  # type: ignore[arg-type]

    def _shared(self, concepts: frozenset[str]) -> frozenset[str]:
        """Thousands of codes mean the same few things."""
        return self._alike.setdefault(concepts, concepts)


_built_in = cache(_BuiltIn)


class Terminology:
    def __init__(self, options: MapperOptions) -> None:
        self.options = options
        built_in = _built_in()
        # A site adds only to the systems and the exact codes.
        self._systems = dict(built_in.systems)
        self._matches = built_in.matches | {"exact": dict(built_in.matches["exact"])}
        self._labels = built_in.labels
        self.drugs, self.orders = built_in.drugs, built_in.orders
        self.hints, self.procedures = built_in.hints, built_in.procedures
        self.concepts = built_in.concepts
        self._local_spellings: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
        self._add_site(built_in.mimic)
        self._add_site(options)

    def _add_site(self, options: MapperOptions) -> None:
        known_systems = set(self._systems.values())
        for uri, name in options.system_aliases.items():
            if name not in known_systems:
                raise ValueError(f"system_aliases: {name!r} is not one of {', '.join(sorted(known_systems))}")
            self._systems[uri.lower().rstrip("/")] = name
        for uri, codes in options.local_codes.items():
            for code, meaning in codes.items():
                concepts = {meaning} if isinstance(meaning, str) else set(meaning)
                if unknown := concepts - self.concepts:
                    raise ValueError(f"local_codes: {uri} {code}: there is no concept {min(unknown)!r}")
                key = _key(self.system(uri), code)
                self._matches["exact"][key] = self._matches["exact"].get(key, NOTHING) | concepts
                self._local_spellings[key[0], key[1].casefold()].add(key)

    def system(self, uri: str) -> str:
        """The short name of a standard system, or else the URI itself."""
        uri = uri.strip().lower().rstrip("/")
        return self._systems.get(uri, uri)

    def code(self, system_uri: str, code: str, procedure: bool = False) -> frozenset[str]:
        system = self.system(system_uri)
        # ICD-9 diagnoses and procedures share a URI, and collide once their dots are gone.
        key = _key("icd9-procedure" if procedure and system == "icd9" else system, code)
        found = set(self._matches["exact"].get(key) or self._local_in_any_case(*key))
        # A CPT quality measure such as 3074F is no part of the range that its digits fall in.
        if system not in CLASSIFICATIONS or (system == "cpt" and key[1][4:5].isalpha()):
            return frozenset(found.difference(self._matches["exclude"].get(key, ())))
        prefixes = [(key[0], key[1][:length]) for length in range(1, min(len(key[1]), 8) + 1)]
        for prefix in prefixes:
            found.update(self._matches["prefix"].get(prefix, ()))
        for prefix in prefixes:
            found.difference_update(self._matches["exclude"].get(prefix, ()))
        return frozenset(found)

    def _local_in_any_case(self, system: str, code: str) -> frozenset[str]:
        """Where a site maps "Mg" and "MG" to different things, "mg" is neither."""
        spellings = self._local_spellings.get((system, code.casefold()), ())
        meanings = {self._matches["exact"][key] for key in spellings}
        return meanings.pop() if len(meanings) == 1 else NOTHING

    def label_parts(self, text: str) -> tuple[tuple[str, frozenset[str]], ...]:
        """Each part of a short label with its concepts, none where we do not know it. Ignored words are dropped."""
        parts = [text] if plain(text) in self._labels else LABEL_BREAK.split(text)
        found = [(part.strip(), self._labels.get(plain(part), NOTHING)) for part in parts if plain(part)]
        return tuple((part, concepts) for part, concepts in found if "ignored" not in concepts)

    def label(self, text: str) -> frozenset[str]:
        return NOTHING.union(*(concepts for _, concepts in self.label_parts(text)))

    def order_words(self, text: str) -> frozenset[str]:
        return self.orders.find(text)[0]

    def codes_of(self, concepts: frozenset[str]) -> list[str]:
        """The codes to search for, a site's own among them."""
        keys = [key for key, found in self._matches["exact"].items() if not found.isdisjoint(concepts)]
        return sorted({code for system, code in keys if system not in CLASSIFICATIONS})


def _key(system: str, code: str) -> tuple[str, str]:
    code = code.strip()
    return system, code.upper().replace(".", "") if system in CLASSIFICATIONS else code
