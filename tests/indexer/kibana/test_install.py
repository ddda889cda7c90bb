import pytest

from indexer.elastic.server_settings import ServerSettings
from indexer.kibana.install import install
from indexer.kibana.saved_objects import saved_objects
from shimai.errors import ShimaiError
from tests.servers.stub import self_signed, stub_server

IMPORTED = {"success": True, "successResults": [{"type": "dashboard", "id": "news-hotspots"}]}
REFUSED = {
    "success": False,
    "errors": [{"type": "dashboard", "id": "d", "error": {"type": "missing_references"}}],
}


def test_the_objects_are_uploaded_over_verified_tls(tmp_path):
    certificate = self_signed(tmp_path / "kibana.pem")
    with stub_server(lambda _: (200, IMPORTED), certificate) as (url, requests):
        with pytest.raises(ShimaiError, match="CERTIFICATE_VERIFY_FAILED"):
            install(url, ServerSettings())
        links = install(url, ServerSettings(prefix="news", api_key="key", ca_certs=certificate))
    [request] = requests
    assert links == [f"{url}/app/dashboards#/view/news-hotspots"]
    assert request.path == "/api/saved_objects/_import?overwrite=true"
    assert (request.headers["kbn-xsrf"], request.headers["authorization"]) == ("true", "ApiKey key")
    assert b'name="file"; filename="shimai.ndjson"' in request.body
    assert saved_objects("news") in request.body


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, REFUSED), r"d \(missing_references\)"),
        ((401, {}), "401 Unauthorized"),
        ((200, []), "like Kibana"),
    ],
)
def test_a_failed_import_is_an_error(reply, message):
    with stub_server(lambda _: reply) as (url, _), pytest.raises(ShimaiError, match=message):
        install(url, ServerSettings())


def test_credentials_do_not_go_by_way_of_a_proxy(monkeypatch):
    with stub_server(lambda _: (200, IMPORTED)) as (proxy, proxied):
        monkeypatch.setenv("http_proxy", proxy)
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        with stub_server(lambda _: (200, IMPORTED)) as (url, direct):
            install(url, ServerSettings(api_key="key"))
    assert (len(direct), len(proxied)) == (1, 0)
