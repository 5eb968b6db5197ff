import gc
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_configure():
    gc.set_threshold(50_000)  # By default it walks the imported modules again and again.


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which lies beside the checkout because we may not carry it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the outside data is absent")
    return folder
