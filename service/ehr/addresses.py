"""Which URLs lie on a FHIR server. They are compared after normalizing, by the parser that will also send them."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import unquote, urljoin

from urllib3.util import parse_url

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Servers differ in how they decode these, so a path that holds one may not lead where it seems to.
_AMBIGUOUS_SEGMENT = re.compile(r"^\.\.?(;|$)|[/\\%\x00-\x1f]")
# Wider than FHIR's own pattern, which Epic exceeds, but with nothing that means something in a path or a search.
_ID = re.compile(r"(?!(\.+|_history|_search|\*)(;|$))[^\s/\\?#&,|$%\x00-\x1f\x7f]{1,512}")


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True, slots=True)
class BaseUrl:
    """A URL that others lie under. Two spellings of the same one are equal."""

    scheme: str
    host: str
    port: int
    path: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> str(BaseUrl.parse("HTTPS://EHR.example:443/r4/"))
        'https://ehr.example/r4'
        """
        if "?" in text or "#" in text:
            raise ValueError("a base URL has no query or fragment")
        return cls._split(text.strip())[0]

    @classmethod
    def _split(cls, text: str) -> tuple[Self, str]:
        """The URL without its query, and the path and query to ask its host for."""
        try:
            url = parse_url(text)
        except ValueError:
            raise ValueError("not a URL") from None
        if url.scheme not in _DEFAULT_PORTS or not url.host:
            raise ValueError("not a URL that starts with https:// or http://")
        if url.auth is not None:
            raise ValueError("the URL must hold no user name or password")
        path = (url.path or "").rstrip("/")
        if any(_AMBIGUOUS_SEGMENT.search(unquote(segment)) for segment in path.split("/")):
            raise ValueError("the URL's path is ambiguous")
        port = _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
        return cls(url.scheme, url.host, port, path), url.request_uri

    @property
    def origin(self) -> str:
        port = "" if self.port == _DEFAULT_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{self.host}{port}"

    @property
    def is_private(self) -> bool:
        """Whether what is sent there is hidden from the network."""
        return self.scheme == "https" or is_loopback(self.host)

    def __str__(self) -> str:
        return self.origin + self.path

    def covers(self, other: Self) -> bool:
        return other.origin == self.origin and f"{other.path}/".startswith(f"{self.path}/")

    def resolve(self, link: str, *, found_at: str | None = None) -> str | None:
        """The absolute URL that a link leads to, or None if that is not under this base."""
        try:
            target, request_uri = self._split(urljoin(found_at or f"{self}/", link))
        except ValueError:
            return None
        return self.origin + request_uri if self.covers(target) else None
