import pytest

from tests.service.store.fixtures import faults, new_store, store  # noqa: F401


@pytest.fixture
def database_url(tmp_path):
    return f"sqlite:///{tmp_path / 'data' / 'store.db'}"
