"""Calls an app as its server would. Flask's test client would add its own cost to both sides of every ratio."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any
from wsgiref.types import WSGIApplication
from wsgiref.util import setup_testing_defaults


def post(app: WSGIApplication, path: str, body: bytes, headers: Mapping[str, str] | None = None) -> tuple[int, bytes]:
    """`headers` go by their WSGI names, such as HTTP_AUTHORIZATION."""
    environ: dict[str, Any] = {
        "REQUEST_METHOD": "POST",
        "PATH_INFO": path,
        "CONTENT_TYPE": "application/json",
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": BytesIO(body),
        "wsgi.input_terminated": True,
        **(headers or {}),
    }
    setup_testing_defaults(environ)
    statuses = []

    def start_response(status: str, *_: Any) -> Any:
        statuses.append(int(status[:3]))

    reply = b"".join(app(environ, start_response))
    return statuses[0], reply
