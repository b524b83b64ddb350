"""Events and a retained status on an MQTT broker, and commands from it."""

import json
import re
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Final
from urllib.parse import quote

from paho.mqtt.client import MQTTMessage

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.live.commands import run_command
from toolsight.stream.live.messages import EVENT_FORMAT_VERSION, Event, FeedStatus, Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.settings import Outputs, parse_broker
from toolsight.stream.live.sinks.broker import KEEP_ALIVE_S, Broker, Message
from toolsight.stream.live.sinks.sink import Sink, log
from toolsight.stream.live.subscription import Subscription

MAX_QUEUED: Final = 10_000
"""Events that wait for a broker that is away."""
FAREWELL_S: Final = 0.6
OLD_WILL_WITHIN_S: Final = 3 * KEEP_ALIVE_S
"""By then, a broker has given up on an earlier run's connection and has sent its will."""


class Mqtt(Sink):
    patience_s = FAREWELL_S + 0.2

    def __init__(self, address: str, outputs: Outputs, session: LiveSession) -> None:
        url, self._topic = parse_broker(address)
        self.name, self.subscription = str(url), Subscription(delays_s=())
        self._session, self._status_topic = session, f"{self._topic}/status"
        self._feeds = {_topic_level(feed.name): feed.name for feed in session.status()}
        self._published: object = None
        self._began_at, self._overflow, self._overwritten = time.monotonic(), 0, 0
        self._replies: deque[Message] = deque(maxlen=100)
        topics = [self._status_topic]
        if outputs.control:
            topics += [f"{self._topic}/{level}/command/+" for level in self._feeds]
        will = self._status(online=False)
        self._broker = Broker(url, outputs.ca_file, session.run_id, will, topics, self._receive)

    def write(self, updates: Sequence[Update], events: Sequence[Event]) -> None:
        broker = self._broker
        for event in events:
            if len(broker.waiting) < MAX_QUEUED:
                topic = f"{self._topic}/{_topic_level(event.feed)}/{event.kind}"
                broker.waiting.append(Message(topic, json.dumps(event.to_json())))
            else:
                self._overflow += 1
        while self._replies:
            broker.waiting.append(self._replies.popleft())
        # One status at a time, or an old one could follow a newer one after a reconnection.
        if broker.connected and not any(message.retain for message in self._unconfirmed()):
            # The last is for a broker that does not let us read our own status.
            occasion = broker.connections, self._overwritten, self._is_settled()
            if (status := self._status(online=True), occasion) != self._published:
                self._published = status, occasion
                broker.waiting.append(status)
        broker.work()
        self.problem, self.lost = broker.problem, self._overflow + broker.refused_events

    def close(self) -> None:
        broker, deadline = self._broker, time.monotonic() + FAREWELL_S
        broker.waiting.append(self._status(online=False))
        while self._unconfirmed() and time.monotonic() < deadline:
            broker.work()
            time.sleep(0.01)
        unsent = sum(not message.retain for message in self._unconfirmed())
        self.lost = self._overflow + broker.refused_events + unsent
        broker.close()

    def _unconfirmed(self) -> list[Message]:
        return [*self._broker.in_flight.values(), *self._broker.waiting]

    def _is_settled(self) -> bool:
        return time.monotonic() - self._began_at > OLD_WILL_WITHIN_S

    def _status(self, online: bool) -> Message:
        """All feeds in one message, so that the last will leaves none of them looking alive."""
        feeds = {feed.name: _describe_feed(feed) for feed in self._session.status() if online}
        about = {"run": self._session.run_id, "format_version": EVENT_FORMAT_VERSION}
        text = json.dumps({"online": online, "feeds": feeds} | about)
        return Message(self._status_topic, text, retain=True)

    def _receive(self, message: MQTTMessage) -> None:
        if message.topic == self._status_topic:
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                self._overwritten += not json.loads(message.payload)["online"]
        else:
            level, _, command = message.topic.rsplit("/", 3)[1:]
            answer = {"command": command} | self._obey(self._feeds[level], command, message)
            self._replies.append(Message(f"{self._topic}/{level}/reply", json.dumps(answer)))

    def _obey(self, feed: str, command: str, message: MQTTMessage) -> dict[str, Any]:
        try:
            if message.retain:  # It would come again at every reconnection.
                raise InputError("a retained command is not obeyed: clear it, and send it plainly")
            return {"ok": True} | run_command(self._session, feed, command, bytes(message.payload))
        except ToolsightError as error:
            log.warning("%s: %s was refused: %s", self.name, message.topic, error)
            return {"ok": False, "error": str(error)}


def _topic_level(feed: str) -> str:
    return re.sub(r"[#+/]", lambda found: quote(found[0], safe=""), feed)


def _describe_feed(feed: FeedStatus) -> dict[str, Any]:
    left, right = (hand.tool for hand in feed.state.hands) if feed.state else (None, None)
    return {
        "condition": feed.condition,
        "reason": feed.reason,
        "left": left,
        "right": right,
        "network": feed.network,
        "faults": feed.faults,
        "withheld": feed.withheld,
        "case": feed.case and feed.case.id,
    }
