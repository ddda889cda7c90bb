import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.servers.hosting import QUICK, NoServerError, skip_if_quick

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

REAL_DATA = Path(os.environ.get("SHIMAI_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
UNAVAILABLE = pytest.fail if os.environ.get("CI") else pytest.skip


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="skip what needs a server, the command or real news"
    )


def pytest_configure(config):
    if config.getoption("--quick"):
        os.environ[QUICK] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except NoServerError as error:
        UNAVAILABLE(str(error))


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture(scope="session")
def unavailable():
    """Call it with a reason when something outside is missing: a skip, but a failure on CI."""
    return UNAVAILABLE


@pytest.fixture(scope="session")
def real_data(unavailable):
    skip_if_quick()
    if not REAL_DATA.is_dir():
        unavailable(f"no real news at {REAL_DATA}; set SHIMAI_TEST_DATA")
    return REAL_DATA


@pytest.fixture
def slow():
    """For a file whose tests mostly start processes."""
    skip_if_quick()
