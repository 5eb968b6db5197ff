"""Runs the app under gunicorn: a few processes, each with threads that wait on FHIR servers."""

import gc
import logging
import os
import shutil
import socket
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import click
from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException
from gunicorn.workers.gthread import ThreadWorker

from service.ehr.client import FHIR_JSON
from service.ops import logs
from service.ops.heap import limit_heap
from service.ops.metrics import share_between_workers
from service.store.errors import StoreRefused, StoreUnavailable
from service.web.errors import CRASH, operation_outcome
from service.web.runtime import runtime

log = logging.getLogger(__name__)

THREADS = 12  # Each holds a whole chart, so more would take a busy worker past 150 MB.
# At Python's 5 ms, threads take turns within a chart, so each has its chart decoded at once and all finish late.
TURN_SECONDS = 0.05
STALLED_CALLER_SECONDS = 10
# A load balancer keeps an idle connection for 60 s. Were we the first to close one, a call could fail on it.
KEEP_ALIVE_SECONDS = 75
STOP_SECONDS = 25  # Within the 30 that Kubernetes allows by default.


class Listener:
    """A bound socket. Binding first gives a plain error for a port in use, and a real port for port 0."""

    def __init__(self, host: str, port: int) -> None:
        host = host.strip("[]")
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self.socket = socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            reason = str(error.strerror).partition(" (while attempting")[0]
            raise click.ClickException(f"cannot listen on {host} port {port}: {reason}") from None
        # Accepted sockets inherit this. Without it, a caller that stops halfway would hold a thread for good.
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            self.socket.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALLED_CALLER_SECONDS, 0))
        name = f"[{host}]" if family == socket.AF_INET6 else host
        self.url = f"http://{name}:{self.socket.getsockname()[1]}"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder that lasts as long as the server. Workers unwind through here too, and must leave it be."""
    owner, folder = os.getpid(), tempfile.mkdtemp(prefix="cardiac-cds-")
    try:
        yield Path(folder)
    finally:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)


def serve(listener: Listener, make_app: Callable[[], Flask], workers: int) -> None:
    """Serve until SIGTERM, then finish the calls under way and write out the audit trail."""
    logs.configure()
    limit_heap()
    with scratch_folder() as folder:
        share_between_workers(folder)
        app = make_app()
        settings, store = runtime(app).settings, runtime(app).store
        try:
            store.open()
        except StoreRefused as error:
            raise click.ClickException(str(error)) from None
        except StoreUnavailable as error:
            log.error("starting without the store", extra={"fields": {"reason": str(error)}})
        fields = {"discovery": f"{settings.public_url}/cds-services", "mode": settings.mode, "clock": settings.clock}
        log.info("serving", extra={"fields": fields})
        for model in runtime(app).assessor.options.models.values():
            model.evaluate({})  # Some load their mathematics on first use, which no clinician should wait for.
        sys.setswitchinterval(TURN_SECONDS)
        gc.freeze()  # What is loaded by now stays shared between the workers, and out of every collection.
        options = {
            "bind": f"fd://{listener.socket.detach()}",
            "workers": workers,
            "worker_class": _Worker,
            "threads": THREADS,
            "keepalive": KEEP_ALIVE_SECONDS,
            "graceful_timeout": STOP_SECONDS,
            "logger_class": _JsonLogger,
            "control_socket_disable": True,
            "post_worker_init": lambda worker: store.start(),
            "worker_exit": lambda arbiter, worker: store.close() if worker.pid == os.getpid() else None,
        }
        _Server(app, options).run()


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, options: dict[str, Any]) -> None:
        self._app = app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


class _JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.INFO
        self.error_log.propagate = True


class _Worker(ThreadWorker):  # type: ignore[misc]
    def handle_error(self, req: Any, client: socket.socket, addr: Any, exc: BaseException) -> None:
        """For what never reaches Flask. gunicorn would answer in HTML, and log the URL or header at fault."""
        if isinstance(exc, ParseException):
            too_long = {LimitRequestLine: 414, LimitRequestHeaders: 431}
            status = HTTPStatus(too_long.get(type(exc), 400))
            text = f"The request is not valid HTTP ({type(exc).__name__})."
            log.warning("request", extra={"fields": {"status": status.value, "cause": type(exc).__name__}})
        else:
            status, text = HTTPStatus.INTERNAL_SERVER_ERROR, CRASH
            log.error("request crashed", exc_info=exc)
        body = operation_outcome(status, text)
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\nContent-Type: {FHIR_JSON}\r\n"
        with suppress(OSError):
            client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
