"""Events and a retained status on an MQTT broker."""

import json
import ssl
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.live.messages import EVENT_FORMAT_VERSION, Event, FeedStatus, Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import BROKER_PORTS, parse_broker
from toolsight.stream.live.sinks.sink import Sink, log
from toolsight.stream.live.subscription import Subscription

KEEP_ALIVE_S: Final = 10
MAX_QUEUED: Final = 10_000
"""Events that wait for a broker that is away."""
FAREWELL_S: Final = 0.6


class Mqtt(Sink):
    patience_s = FAREWELL_S + 0.2

    def __init__(self, address: str, ca_file: Path | None, session: LiveSession) -> None:
        url, self._topic = parse_broker(address)
        self.name, self.subscription = str(url), Subscription(delays_s=())
        self._session = session
        self._status: str | None = None
        self._unconfirmed: set[int] = set()
        self._confirmed: list[int] = []
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"toolsight-{session.run_id}")
        if url.user or url.password:
            client.username_pw_set(url.user, url.password or None)
        if url.scheme == "mqtts":
            try:
                client.tls_set_context(ssl.create_default_context(cafile=ca_file))
            except ssl.SSLError:
                raise InputError(f"{ca_file} holds no certificates in PEM form") from None
        client.will_set(f"{self._topic}/status", self._describe(online=False), qos=1, retain=True)
        client.max_queued_messages_set(MAX_QUEUED)
        client.reconnect_delay_set(1, 1)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_connect_fail = self._on_connect_fail
        client.on_publish = lambda _client, _data, number, *_: self._confirmed.append(number)
        client.connect_async(url.host, url.port or BROKER_PORTS[url.scheme], KEEP_ALIVE_S)
        client.loop_start()

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        for event in events:
            topic = f"{self._topic}/{event.feed}/{event.kind}"
            message = self._client.publish(topic, json.dumps(event.to_json()), qos=1)
            if message.rc == MQTTErrorCode.MQTT_ERR_QUEUE_SIZE:
                self.lost += 1
            else:
                self._unconfirmed.add(message.mid)
        self._settle()
        if self._client.is_connected() and (status := self._describe(True)) != self._status:
            self._publish_status(status)

    def close(self) -> None:
        self._publish_status(self._describe(online=False))
        deadline = time.monotonic() + FAREWELL_S
        while self._settle() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.lost += len(self._unconfirmed)
        self._client.disconnect()
        self._client.loop_stop()

    def _settle(self) -> int:
        """How many events the broker has yet to confirm."""
        while self._confirmed:
            self._unconfirmed.discard(self._confirmed.pop())
        return len(self._unconfirmed)

    def _publish_status(self, status: str) -> None:
        # Not queued, or an old status could follow a newer one after a reconnection.
        self._status = status
        self._client.publish(f"{self._topic}/status", status, qos=0, retain=True)

    def _describe(self, online: bool) -> str:
        """All feeds in one message, so that the last will leaves none of them looking alive."""
        feeds = {feed.name: _describe_feed(feed) for feed in self._session.status() if online}
        about = {"run": self._session.run_id, "format_version": EVENT_FORMAT_VERSION}
        return json.dumps({"online": online, "feeds": feeds} | about)

    def _on_connect(self, _: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
        if reason.is_failure:
            self._complain(f"the broker says: {reason}")
        else:
            self._status, self.problem = None, ""
            log.info("%s is connected", self.name)

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exception()
        self._complain(first_line(error) if error else "no connection")

    def _on_disconnect(self, *_: Any) -> None:
        if not (self.problem or self.subscription.closed):
            self._complain("the connection was lost")

    def _complain(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            log.warning("%s: %s. Events wait for it.", self.name, problem.rstrip("."))


def _describe_feed(feed: FeedStatus) -> dict[str, Any]:
    left, right = (hand.tool for hand in feed.state.hands) if feed.state else (None, None)
    return {"condition": feed.condition, "reason": feed.reason, "left": left, "right": right}
