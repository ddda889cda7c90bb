from contextlib import closing

from indexer.elastic.server import Server
from indexer.elastic.server_settings import ServerSettings
from tests.agents.driving import SAMPLE_LINES, eventually
from tests.folders.released import (
    ON_KAFKA,
    PRUNED_CLOSES,
    TALLIES,
    assert_ids_and_corrections_hold,
    fill_indices,
    fill_topics,
    released_folder,
    shown_by_release,
)


def test_a_worker_goes_on_from_a_released_deployment_and_regroups_it(deployment, search_server_url):
    index, broker, shown = deployment.index, deployment.broker, shown_by_release(ON_KAFKA)
    released_folder(ON_KAFKA, deployment.root / "data")
    fill_topics(broker)
    with closing(Server(ServerSettings(url=search_server_url, prefix=broker.settings.prefix))) as server:
        fill_indices(server)

    worker = deployment.start()
    eventually(lambda: index.event("e641807ce").title == "等候的标题")  # it waited in the folder's inbox
    view = deployment.settled(worker, len(shown["articles"]))
    assert view["articles"] == sorted(
        (old["id"], old["event_id"] or "", old["copy_of"] or "") for old in shown["articles"]
    )
    assert set(view["stories"]) == {TALLIES, PRUNED_CLOSES}
    assert "Restoring" not in worker.log

    clustered_at = index.status().last_clustered_at
    assert deployment.json("regroup") == [{"done": False}]
    eventually(lambda: index.status().last_clustered_at > clustered_at)
    deployment.publish(SAMPLE_LINES[32:36])
    deployment.settled(worker, len(shown["articles"]) + 4)
    assert_ids_and_corrections_hold(index, ON_KAFKA)
    assert index.story(TALLIES).routine and index.story(PRUNED_CLOSES).routine
    worker.stop()
    assert broker.messages(deployment.topics.rejected) == []
