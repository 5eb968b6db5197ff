import os

import pytest

from mappers.options import MapperOptions
from mappers.terminology import Terminology
from service import assessor
from service.app import create_app
from service.ehr import transport
from service.runtime import runtime
from service.settings import load_settings
from tests.service.caller import PUBLIC_URL, Caller
from tests.service.fhir_server import FhirServer


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the settings of whoever runs it, or writes to their store."""
    for name in [name for name in os.environ if name.upper().startswith("CARDIAC_CDS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    yield
    transport.disconnect()


@pytest.fixture
def fhir():
    with FhirServer() as server:
        yield server


@pytest.fixture(scope="session")
def terminology():
    return Terminology(MapperOptions())


@pytest.fixture(autouse=True)
def _one_terminology(monkeypatch, terminology):
    # The terminology is most of what an app costs to build.
    monkeypatch.setattr(assessor, "Terminology", lambda o: terminology if o == MapperOptions() else Terminology(o))


@pytest.fixture
def start():
    """Builds an app from settings, and returns an EHR that calls it."""
    apps = []

    def build(anonymous=False, **settings):
        apps.append(create_app(load_settings(None, **{"public_url": PUBLIC_URL} | settings), anonymous=anonymous))
        return Caller(apps[-1])

    yield build
    for app in apps:
        runtime(app).store.close()
