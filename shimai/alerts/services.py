"""Each kind of webhook's request and signature, and how its answer says no."""

import hmac
from base64 import b64encode
from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec

from shimai.alerts.alert_records import Alert

Service = Literal["json", "feishu", "dingtalk", "wecom"]

SERVICES_BY_HOST: dict[str, Service] = {
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "oapi.dingtalk.com": "dingtalk",
    "qyapi.weixin.qq.com": "wecom",
}


class Refusal(NamedTuple):
    reason: str
    is_of_content: bool = False  # the same text will never be taken, and another may be
    blocked_seconds: float = 0  # for so long, nothing will


# All three count messages by the minute. DingTalk then refuses every one for ten.
_TOO_MANY = Refusal("too many messages", blocked_seconds=60)
_UNFIT = Refusal("it will not carry a link or a text in the message", is_of_content=True)
# Our own words: a service's message is never shown, as it may quote the URL.
_REFUSALS = {
    ("feishu", 11232): _TOO_MANY,
    ("feishu", 19001): Refusal("the URL's token is wrong"),
    ("feishu", 19021): Refusal("the secret is wrong, or this machine's clock is an hour off"),
    ("feishu", 19022): Refusal("this machine's address is not on the robot's list"),
    ("feishu", 19024): Refusal("the message lacks the robot's keyword"),
    **{("dingtalk", code): _TOO_MANY._replace(blocked_seconds=600) for code in (130101, 410100)},
    **{("dingtalk", code): Refusal("the URL's token is wrong") for code in (300005, 400101)},
    **{
        ("dingtalk", code): Refusal("the robot or its group is gone, or turned off")
        for code in (400013, 400102, 400106)
    },
    **{("dingtalk", code): _UNFIT for code in (430101, 430102, 430103, 430104)},
    ("dingtalk", 310000): Refusal(
        "the secret, keyword or address does not pass the robot's security settings"
    ),
    ("wecom", 45009): _TOO_MANY,
    ("wecom", 93000): Refusal("the URL's key is wrong"),
}
_CONTENT_STATUSES = (413, 422)


class Request(NamedTuple):
    body: bytes
    parameters: dict[str, str]  # to add to the URL's own
    headers: dict[str, str]


def request_for(service: Service, alerts: Sequence[Alert], text: str, secret: str, seconds: float) -> Request:
    """`seconds` is the present time: a signature is good for an hour, so each attempt needs its own."""
    stamp = str(int(seconds * 1000) if service == "dingtalk" else int(seconds))
    message: dict[str, object] = {"msgtype": "text", "text": {"content": text}}
    parameters: dict[str, str] = {}
    headers = {"Content-Type": "application/json; charset=utf-8"}
    if service == "json":
        message = {"text": text, "alerts": alerts}
    elif service == "feishu":
        message = {"msg_type": "text", "content": {"text": text}}
        if secret:
            message |= {"timestamp": stamp, "sign": _sign(f"{stamp}\n{secret}", "")}
    elif service == "dingtalk" and secret:
        parameters = {"timestamp": stamp, "sign": _sign(secret, f"{stamp}\n{secret}")}
    body = msgspec.json.encode(message)
    if service == "json" and secret:
        signature = hmac.digest(secret.encode(), f"{stamp}.".encode() + body, "sha256").hex()
        headers |= {"X-Shimai-Timestamp": stamp, "X-Shimai-Signature": f"sha256={signature}"}
    return Request(body, parameters, headers)


def refusal(service: Service, status: int, body: bytes) -> Refusal | None:
    """Why the message was not taken. The chat services refuse with HTTP 200 and a code in the body."""
    code = None if service == "json" else _code(service, body)
    if code:
        known = _REFUSALS.get((service, code), Refusal("see its manual"))
        return known._replace(reason=f"{service} answered with the code {code}: {known.reason}")
    if not 200 <= status < 300:
        return Refusal(f"the webhook answered HTTP {status}", is_of_content=status in _CONTENT_STATUSES)
    if service != "json" and code is None:
        return Refusal(
            f"the answer is not from {service}; check SHIMAI_WEBHOOK_URL and SHIMAI_WEBHOOK_FORMAT"
        )
    return None


class _Answer(msgspec.Struct):
    code: int | None = None
    errcode: int | None = None
    StatusCode: int | None = None  # older Feishu servers give only this on success


def _code(service: Service, body: bytes) -> int | None:
    try:
        answer = msgspec.json.decode(body, type=_Answer)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    if service != "feishu":
        return answer.errcode
    return answer.StatusCode if answer.code is None else answer.code


def _sign(key: str, text: str) -> str:
    return b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()
