"""A connection to an MQTT broker that lasts through its outages, and knows what it refused."""

import ssl
import sys
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Final, NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from toolsight.stream.errors import InputError, first_line
from toolsight.stream.live.addresses import Url
from toolsight.stream.live.settings import BROKER_PORTS
from toolsight.stream.live.sinks.sink import log

KEEP_ALIVE_S: Final = 10
MAX_IN_FLIGHT: Final = 1000
UNSUPPORTED_VERSION: Final = 132


class Message(NamedTuple):
    topic: str
    text: str
    retain: bool = False


class Broker:
    """Call it from one thread. `receive` runs on the connection's own."""

    def __init__(
        self,
        url: Url,
        ca_file: Path | None,
        run_id: str,
        will: Message,
        topics: Sequence[str],
        receive: Callable[[MQTTMessage], None],
    ) -> None:
        self._url, self._run_id, self._will = url, run_id, will
        self._topics, self._receive = topics, receive
        try:
            self._tls = url.scheme == "mqtts" and ssl.create_default_context(cafile=ca_file)
        except ssl.SSLError:
            raise InputError(f"{ca_file} holds no certificates in PEM form") from None
        self.waiting: deque[Message] = deque()
        self.in_flight: dict[int, Message] = {}
        self.connections = self.refused_events = 0
        self._answers: SimpleQueue[tuple[int, ReasonCode]] = SimpleQueue()
        self._outage, self._answered, self._too_new = "", False, False
        self._refusals: dict[str, str] = {}
        # Only MQTT 5 tells of a message that the broker has refused.
        self._client = self._connect(MQTTProtocolVersion.MQTTv5)

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    @property
    def problem(self) -> str:
        return self._outage or next(iter(self._refusals.copy().values()), "")

    def work(self) -> None:
        """Sends what waits, and notes the broker's answers."""
        if self._too_new and not self.connections:
            self.close()
            is_5 = self._client.protocol == MQTTProtocolVersion.MQTTv5
            self._too_new = False
            self._client = self._connect(MQTTProtocolVersion(4 if is_5 else 5))
        while self.waiting and self.connected and len(self.in_flight) < MAX_IN_FLIGHT:
            message = self.waiting.popleft()
            sent = self._client.publish(message.topic, message.text, 1, message.retain)
            self.in_flight[sent.mid] = message
        while not self._answers.empty():
            number, reason = self._answers.get()
            message = self.in_flight.pop(number)
            self.refused_events += reason.is_failure and not message.retain
            self._note_answer(message.topic, reason)

    def close(self) -> None:
        self._client.on_disconnect = None
        self._client.disconnect()
        self._client.loop_stop()

    def _connect(self, version: MQTTProtocolVersion) -> Client:
        client = Client(CallbackAPIVersion.VERSION2, f"toolsight-{self._run_id}", protocol=version)
        url = self._url
        if url.user or url.password:
            client.username_pw_set(url.user, url.password or None)
        if self._tls:
            client.tls_set_context(self._tls)
        client.will_set(self._will.topic, self._will.text, qos=1, retain=True)
        client.reconnect_delay_set(1, 1)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_connect_fail = self._on_connect_fail
        client.on_publish = lambda _, __, number, reason, ___: self._answers.put((number, reason))
        client.on_message = lambda _, __, message: self._receive(message)
        client.connect_async(url.host, url.port or BROKER_PORTS[url.scheme], KEEP_ALIVE_S)
        client.loop_start()
        return client

    def _note_answer(self, topic: str, reason: ReasonCode) -> None:
        if not reason.is_failure:
            self._refusals.pop(topic, None)
        elif topic not in self._refusals:
            self._refusals[topic] = f"the broker refuses messages on {topic}: {reason}"
            log.warning("%s: %s", self._url, self._refusals[topic])

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        self._answered = True
        if reason.value == UNSUPPORTED_VERSION:
            self._too_new = True
        elif reason.is_failure:
            self._complain(f"the broker says: {reason}")
        else:
            self.connections, self._outage = self.connections + 1, ""
            for topic in self._topics:
                client.subscribe(topic, qos=1)
            log.info("%s is connected", self._url)

    def _on_connect_fail(self, *_: Any) -> None:
        error = sys.exception()
        self._complain(first_line(error) if error else "no connection")

    def _on_disconnect(self, *_: Any) -> None:
        if not (self._outage or (self._answered and self._too_new)):
            self._complain("the connection was lost")
        # Some older brokers hang up on MQTT 5 without a word.
        self._too_new |= not (self._answered or self.connections)
        self._answered = False

    def _complain(self, problem: str) -> None:
        if problem != self._outage:
            self._outage = problem
            log.warning("%s: %s. Events wait for it.", self._url, problem.rstrip("."))
