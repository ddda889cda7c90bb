import asyncio
import json
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from datetime import UTC, datetime
from functools import partial

import pytest

from agents.background import keep_owning
from agents.flow import until_one_ends
from agents.ingest import ingest
from agents.pool import Pool
from agents.submitting import open_inbox
from indexer.sqlite.folder_catalog import SqliteCatalog
from shimai.articles import RawRecord
from shimai.folder import DataFolder
from tests.agents.driving import PATIENCE, SAMPLE_LINES, eventually
from tests.agents.fatal import MARK, analyse_or_die, die


def records_of(lines):
    return [RawRecord(f"post:{n}", line, datetime.now(UTC)) for n, line in enumerate(lines)]


def test_a_death_fails_only_the_job_that_caused_it():
    with Pool(2) as pool:
        beside, fatal, behind = pool.submit(time.sleep, 0.5), pool.submit(die), pool.submit(abs, -1)
        assert isinstance(fatal.exception(PATIENCE), BrokenProcessPool)
        assert (beside.result(PATIENCE), behind.result(PATIENCE)) == (None, 1)
        assert pool.submit(abs, -2).result(PATIENCE) == 2


def test_a_job_that_runs_out_of_items_fails_and_does_not_hang():
    with Pool(1) as pool, pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(asyncio.wait_for(pool.run(partial(next, iter(()))), PATIENCE))


def test_a_record_that_kills_its_process_is_refused_and_a_live_owner_goes_on(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("agents.analyse_agent.analyse_batch", analyse_or_die)
    folder, fatal = DataFolder(tmp_path), json.dumps({"content": MARK.decode()}).encode()
    with closing(open_inbox(folder)) as inbox:
        inbox.post(records_of([*SAMPLE_LINES[:5], fatal, *SAMPLE_LINES[5:]]))
    with closing(SqliteCatalog(folder)) as catalog:
        taken = asyncio.to_thread(eventually, lambda: catalog.status().waiting == 0)
        asyncio.run(until_one_ends(keep_owning(folder), taken))
        [reject] = catalog.rejects()
        assert catalog.status().articles == len(SAMPLE_LINES)
    assert (reject.source, reject.payload, "killed the process" in reject.reason) == ("post:5", fatal, True)
    assert "The agents stopped" not in caplog.text


def test_no_record_is_blamed_when_every_process_dies(tmp_path, monkeypatch):
    monkeypatch.setattr("agents.analyse_agent.analyse_batch", die)
    with pytest.raises(BrokenProcessPool):
        ingest(DataFolder(tmp_path), records_of(SAMPLE_LINES[:2]))
    with closing(SqliteCatalog(DataFolder(tmp_path))) as catalog:
        assert catalog.status().rejects == 0
