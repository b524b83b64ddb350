"""One feed on its way to the pages: each frame is encoded once for all of them."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Final

import cv2

from toolsight.stream.live.messages import Update
from toolsight.stream.live.session import LiveSession
from toolsight.stream.live.subscription import Subscription
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.live.viewer import Packet, Viewer, pack

LARGEST_WH: Final = (960, 720)
JPEG_QUALITY: Final = 75
FULL_RATE_FEEDS: Final = 4
"""On a larger wall, the small tiles share this many feeds' worth of frames."""
BACKLOG: Final = 4

log = logging.getLogger("toolsight")


class Channel:
    def __init__(self, key: str, viewers: set[Viewer]) -> None:
        """Pages ask for it by `key`."""
        self.key, self._viewers = key, viewers
        self.dropped = self.encoded = 0
        self._count = 0

    def watchers(self) -> list[Viewer]:
        return [viewer for viewer in self._viewers.copy() if self.key in viewer.view_request.feeds]

    def relay(self, session: LiveSession, feed: str) -> None:
        """Until the session ends, on a thread of its own: its sinks never wait for a picture."""
        pictures = Subscription([0], feed, pixels=True, capacity=BACKLOG, events=False)
        later = Subscription((), feed, events=False)
        with session.subscribe(pictures), session.subscribe(later):
            for update in pictures:
                self.dropped = pictures.dropped
                requests = (viewer.view_request for viewer in self.watchers())
                delays_s = {request.delay for request in requests if request.focus == self.key}
                if delays_s != later.delays_s:
                    session.set_delays(later, delays_s)
                self.publish(update, later.take(0)[0])
        try:
            session.wait()
        except Exception as error:  # The other tabs go on.
            log.error("%s has stopped: %s", feed, error)

    def publish(self, update: Update, later: Iterable[Update]) -> None:
        """`later` are the look-ahead states that have come since. Unwatched, it does nothing."""
        self._count += 1
        takers = [viewer for viewer in self.watchers() if self._is_due(viewer)]
        if not (takers and (frame := update.frame)):
            return
        by_delay = defaultdict(list)
        for earlier in later:
            by_delay[f"{earlier.delay_s:g}"].append(_state(earlier))
        header = {"feed": self.key, "at": frame.decoded_at, "connection": update.connection}
        content = pack(header | _state(update) | {"later": by_delay}, _jpeg(frame))
        self.encoded += 1
        for viewer in takers:
            viewer.offer(Packet(self.key, frame.decoded_at, content))

    def _is_due(self, viewer: Viewer) -> bool:
        request = viewer.view_request
        every = math.ceil(len(request.feeds) / FULL_RATE_FEEDS)
        # A slow camera's tile gets every frame, or it would pass for a dead one.
        return request.focus == self.key or self._count % every == 0 or viewer.starves(self.key)


def _state(update: Update) -> dict[str, object]:
    """Boxes are fractions of the picture that the page shows."""
    to_output = update.geometry.to_output
    hands = [
        {
            "tool": hand.tool or "",
            "box": hand.box and [round(edge, 4) for edge in to_output(hand.box, (1, 1))],
            "source": hand.source,
        }
        for hand in update.state.hands
    ]
    return {"frame": update.state.frame, "hands": hands}


def _jpeg(frame: Frame) -> bytes:
    pixels = cv2.cvtColor(frame.to_rgb(LARGEST_WH), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
