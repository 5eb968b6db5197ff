import os
import shutil
from functools import cache

import pytest
from flask import Flask
from jinja2 import FileSystemBytecodeCache

from mappers.options import MapperOptions
from mappers.queries import first_queries_for, queries_for
from mappers.terminology import Terminology
from service.config import assessor
from service.config.settings import load_settings
from service.ehr import connections
from service.store.options import StoreOptions, data_folder
from service.store.store import Store
from service.web.app import create_app
from service.web.runtime import runtime
from tests.service.caller import PUBLIC_URL, Caller
from tests.service.fhir_server import FhirServer


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the settings of whoever runs it, or writes to their store."""
    for name in [name for name in os.environ if name.upper().startswith("CARDIAC_CDS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(connections, "_sessions", {})  # A kept connection would outlive the test's server.


@pytest.fixture
def fhir():
    with FhirServer() as server:
        yield server


@pytest.fixture(scope="session")
def terminology():
    return Terminology(MapperOptions())


@cache
def _remembering(build_queries):
    remembered = cache(build_queries)
    return lambda needs, terms: remembered(tuple(needs), terms)


@pytest.fixture(scope="module", autouse=True)
def _build_once(tmp_path_factory, terminology):
    """The terminology, its queries and the compiled templates are most of what an app costs."""
    compiled = FileSystemBytecodeCache(str(tmp_path_factory.getbasetemp()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assessor, "Terminology", lambda o: terminology if o == MapperOptions() else Terminology(o))
        patch.setattr(assessor, "queries_for", _remembering(queries_for))
        patch.setattr(assessor, "first_queries_for", _remembering(first_queries_for))
        patch.setattr(Flask, "jinja_options", {"bytecode_cache": compiled})
        yield


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """The file of a store that has just been made. Copying it is far quicker than making another."""
    path = tmp_path_factory.mktemp("store") / "store.db"
    Store(StoreOptions(f"sqlite:///{path}")).open()
    return path


@pytest.fixture
def start(empty_store):
    """Builds an app from settings, and returns an EHR that calls it."""
    apps = []

    def build(anonymous=False, **settings):
        if not data_folder().exists():
            data_folder().mkdir()
            shutil.copy(empty_store, data_folder())
        apps.append(create_app(load_settings(None, **{"public_url": PUBLIC_URL} | settings), anonymous=anonymous))
        return Caller(apps[-1])

    yield build
    for app in apps:
        runtime(app).store.close()
