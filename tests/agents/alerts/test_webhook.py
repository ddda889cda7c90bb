import base64
import hashlib
import hmac
import json
import logging
import socket
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from agents import webhook_sink as alert_webhook
from agents.owner_settings import read_alert_settings
from agents.webhook_sink import post
from shimai.alerts.alert_settings import AlertSettings
from shimai.errors import ShimaiError
from tests.agents.alerts.desk import TOKEN, webhook
from tests.servers.stub import self_signed
from tests.shimai.alerts.samples import alert

SECRET = "SEC-signing-key"


def posted(service, reply, secret=SECRET):
    with webhook(lambda _: (200, reply), webhook_format=service, webhook_secret=secret) as (settings, seen):
        assert post(settings, [alert()]) is None
    [request] = seen
    return request, json.loads(request.body), parse_qs(urlsplit(request.path).query)


def signed(key, text):
    return hmac.new(key.encode(), text.encode(), hashlib.sha256).digest()


def test_plain_json_carries_the_alerts_and_is_signed_in_headers():
    request, body, _ = posted("json", {})
    assert body["alerts"][0]["article"]["url"] == "https://news.example/1"
    assert "青岚县发生地震" in body["text"]
    text = f"{request.headers['X-Shimai-Timestamp']}.{request.body.decode()}"
    assert request.headers["X-Shimai-Signature"] == f"sha256={signed(SECRET, text).hex()}"


@pytest.mark.parametrize("reply", [{"code": 0, "msg": "success"}, {"StatusCode": 0}])
def test_feishu_is_signed_in_the_body_with_seconds(reply):
    _, body, _ = posted("feishu", reply)
    assert body["msg_type"] == "text" and "青岚县发生地震" in body["content"]["text"]
    assert int(body["timestamp"]) == pytest.approx(time.time(), abs=3600)
    assert base64.b64decode(body["sign"]) == signed(f"{body['timestamp']}\n{SECRET}", "")


def test_dingtalk_is_signed_in_the_url_with_milliseconds():
    _, body, query = posted("dingtalk", {"errcode": 0, "errmsg": "ok"})
    assert body["msgtype"] == "text" and "青岚县发生地震" in body["text"]["content"]
    [stamp], [sign] = query["timestamp"], query["sign"]
    assert query["access_token"] == [TOKEN]
    assert int(stamp) / 1000 == pytest.approx(time.time(), abs=3600)
    assert base64.b64decode(sign) == signed(SECRET, f"{stamp}\n{SECRET}")


def test_wecom_gets_a_text_that_mentions_nobody():
    _, body, query = posted("wecom", {"errcode": 0}, secret="")
    assert (body["msgtype"], list(body["text"]), list(query)) == ("text", ["content"], ["access_token"])


@pytest.mark.parametrize(
    ("service", "status", "reply", "cause"),
    [
        ("feishu", 200, {"code": 19021, "msg": TOKEN}, "19021: the secret is wrong"),
        ("feishu", 400, {"code": 9499}, "9499"),
        ("dingtalk", 200, {"errcode": 310000}, "security settings"),
        ("dingtalk", 200, {"errcode": 400101}, "token is wrong"),
        ("dingtalk", 200, {"errcode": 410100}, "too many messages"),
        ("wecom", 200, {"errcode": 45009}, "too many messages"),
        ("wecom", 200, f"a proxy's page for {TOKEN}", "not from wecom"),
        ("json", 404, f"no route for {TOKEN}", "HTTP 404"),
        ("json", 302, {}, "HTTP 302"),
    ],
)
def test_a_refusal_is_named_without_the_url(service, status, reply, cause, caplog):
    caplog.set_level(logging.DEBUG)
    with webhook(lambda _: (status, reply), webhook_format=service) as (settings, _):
        error = post(settings, [alert()]).reason
    assert cause in error
    assert TOKEN not in error + caplog.text + repr(settings)


def test_a_webhook_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(alert_webhook, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = AlertSettings(webhook_url=f"http://127.0.0.1:{silent.getsockname()[1]}/{TOKEN}")
        assert post(settings, [alert()]).reason == "the webhook did not answer in 0.2 s"


def test_a_webhook_that_is_down_is_named_without_the_url():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings = AlertSettings(webhook_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/{TOKEN}")
        assert post(settings, [alert()]).reason == "cannot reach the webhook (ConnectError)"


def test_a_certificate_must_be_trusted(tmp_path, monkeypatch):
    certificate = self_signed(tmp_path / "own.pem")
    with webhook(certificate=certificate) as (settings, seen):
        assert "not trusted" in post(settings, [alert()]).reason
        assert not seen
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert post(settings, [alert()]) is None


@pytest.mark.parametrize(
    ("host", "service"),
    [
        ("open.feishu.cn", "feishu"),
        ("oapi.dingtalk.com", "dingtalk"),
        ("qyapi.weixin.qq.com", "wecom"),
        ("hooks.example", "json"),
    ],
)
def test_the_format_follows_from_the_host(host, service, monkeypatch):
    monkeypatch.setenv("SHIMAI_WEBHOOK_URL", f"https://{host}/hook")
    assert read_alert_settings().service == service


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"WEBHOOK_URL": f"hooks.example/{TOKEN}"}, "SHIMAI_WEBHOOK_URL: give a URL"),
        ({"WEBHOOK_URL": f"http://hooks.example:{TOKEN}/"}, "SHIMAI_WEBHOOK_URL: give a URL"),
        ({"WEBHOOK_FORMAT": "fax"}, "SHIMAI_WEBHOOK_FORMAT"),
        ({"WEBHOOK_FORMAT": "wecom", "WEBHOOK_SECRET": TOKEN}, "no signature"),
        ({"WATCH": "-演练"}, "SHIMAI_WATCH: the rule '-演练' only excludes"),
        ({"BURST_ARTICLES": "-1"}, "SHIMAI_BURST_ARTICLES"),
        *(
            ({"BRIEFING_TIME": text}, "SHIMAI_BRIEFING_TIME: give a time")
            for text in ("7", "24:00", "07:00Z")
        ),
        ({"PAGE_URL": "javascript:x"}, "SHIMAI_PAGE_URL"),
    ],
)
def test_a_bad_setting_is_named_without_secrets(given, cause, monkeypatch):
    for name, value in ({"WEBHOOK_URL": f"https://hooks.example/{TOKEN}"} | given).items():
        monkeypatch.setenv(f"SHIMAI_{name}", value)
    with pytest.raises(ShimaiError, match=cause) as caught:
        read_alert_settings()
    assert TOKEN not in str(caught.value)


def test_without_a_webhook_no_other_setting_is_read(monkeypatch):
    monkeypatch.setenv("SHIMAI_WEBHOOK_URL", "")
    monkeypatch.setenv("SHIMAI_BRIEFING_TIME", "soon")
    assert read_alert_settings() is None
