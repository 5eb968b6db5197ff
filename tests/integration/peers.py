"""Real programs for the tests to talk to. Each listens on loopback and is ours from start to stop."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import requests

MEDPLUM = Path(__file__).parent / "medplum"
COMMAND = str(Path(sys.executable).with_name("cardiac-cds"))


def missing(peer):
    pytest.fail(f"{peer} is not installed: run .ci/install-peers", pytrace=False)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=60):
    """Wait for `condition` and return its value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def environment(**settings):
    """Ours, without any settings that the developer has exported."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CARDIAC_CDS_")}
    return inherited | {f"CARDIAC_CDS_{name}": str(value) for name, value in settings.items()}


def cardiac_cds(*arguments, **settings):
    done = subprocess.run([COMMAND, *arguments], env=environment(**settings), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Cluster:
    """A PostgreSQL cluster in a temporary folder."""

    def __init__(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            missing("PostgreSQL")
        self.programs = Path(initdb).resolve().parent
        self.port = free_port()
        # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
        self.folder = Path(tempfile.mkdtemp(prefix="cardiac-cds-postgres-"))
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.password = uuid.uuid4().hex
        (self.folder / "password").write_text(self.password)
        (self.folder / "password").chmod(0o644)
        self._run("initdb", "--username=cds", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-sync")

    def url(self, database):
        return f"postgresql://cds:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self):
        """Stop as in a crash: the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing is answered."""
        postmaster = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
        with psycopg.connect(self.url("postgres")) as connection:
            others = connection.execute("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()")
            processes = [postmaster, *(pid for (pid,) in others)]
        self._signal(processes, signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(processes, signal.SIGCONT)

    @staticmethod
    def _signal(processes, number):
        for pid in processes:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def _run(self, program, *arguments):
        command = [self.programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self.user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def node(script):
    if not shutil.which("node") or not (MEDPLUM / "node_modules").is_dir():
        missing("Medplum, or Node.js to run it,")
    # Medplum needs a global WebSocket, which Node.js 20 has only behind this flag.
    return ["node", "--experimental-websocket", "--no-warnings", str(MEDPLUM / script)]


@contextmanager
def medplum_server(largest_page=1000):
    with subprocess.Popen([*node("server.js"), str(largest_page)], stdout=subprocess.PIPE, text=True) as process:
        try:
            base = process.stdout.readline().strip()
            assert base, "Medplum did not start"
            yield base
        finally:
            process.kill()


def call_through_medplum(fhir, service, calls):
    asked = json.dumps({"fhir": fhir, "service": service, "calls": calls})
    done = subprocess.run(node("call.js"), input=asked, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


class Server:
    """`cardiac-cds serve` or `demo` in a process group of its own, so that its workers can be killed with it."""

    def __init__(self, log, arguments, settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [COMMAND, *arguments, "--port", str(port)],
                env=environment(**settings),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/health", timeout=60).ok

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
