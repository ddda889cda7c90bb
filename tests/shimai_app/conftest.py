from contextlib import closing

import pytest

from tests.shimai_app.telling import Told


@pytest.fixture(scope="session")
def told(tmp_path_factory):
    """Shared, so no test may change what it holds."""
    told = Told(tmp_path_factory.mktemp("told") / "data")
    with closing(told.db):
        yield told
