"""One feed on its way to the pages: each frame is smoothed and encoded once for all of them."""

import math
from typing import Final

import cv2

from toolsight.stream.hands.states import Observation
from toolsight.stream.video.frame import Frame
from toolsight.ui.web.live.tracks import Tracks
from toolsight.ui.web.live.viewer import Packet, Viewer, pack

LARGEST_WH: Final = (960, 720)
JPEG_QUALITY: Final = 75
FULL_RATE_FEEDS: Final = 4
"""On a larger wall, the small tiles share this many feeds' worth of frames."""


class Channel:
    def __init__(self, number: int, name: str, tracks: Tracks, viewers: set[Viewer]) -> None:
        self.number, self.name = number, name
        self.dropped = self.encoded = 0
        self._tracks, self._viewers = tracks, viewers

    def watchers(self) -> list[Viewer]:
        return [
            viewer for viewer in self._viewers.copy() if self.number in viewer.view_request.feeds
        ]

    def publish(self, frame: Frame, observation: Observation) -> None:
        """Never waits for a page. Unwatched, it does nothing."""
        if not (requests := {viewer: viewer.view_request for viewer in self.watchers()}):
            return
        delays_s = {
            view_request.delay
            for view_request in requests.values()
            if view_request.focus == self.number
        }
        header = {"feed": self.number} | self._tracks.push(observation, frame.geometry, delays_s)
        takers = [
            viewer
            for viewer, view_request in requests.items()
            if view_request.focus == self.number
            or frame.index % max(1, math.ceil(len(view_request.feeds) / FULL_RATE_FEEDS)) == 0
        ]
        if takers:
            packet = Packet(self.number, frame.decoded_at, pack(header, _jpeg(frame)))
            self.encoded += 1
            for viewer in takers:
                viewer.offer(packet)


def _jpeg(frame: Frame) -> bytes:
    pixels = cv2.cvtColor(frame.to_rgb(LARGEST_WH), cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
