"""One page's stay on the Live tab: what it is told, what it asks, and its webcam."""

import threading
import time
from contextlib import ExitStack
from functools import partial
from typing import Any, Final

from toolsight.stream.errors import InputError, ToolsightError
from toolsight.stream.live.factory import add_sinks
from toolsight.stream.live.settings import Outputs
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.live import status, webcam
from toolsight.ui.web.live.commands import Command, carry_out
from toolsight.ui.web.live.station import Station
from toolsight.ui.web.live.viewer import Viewer
from toolsight.ui.web.live.wall import running

OLDEST_FRAME_S: Final = 1.0
"""A webcam's frame that was held up for longer is not shown as live."""


class Visit:
    def __init__(self, context: AppContext, visitor: str) -> None:
        self.viewer, self._context, self._visitor = Viewer(), context, visitor
        self._webcam: tuple[webcam.Webcam, Station, ExitStack] | None = None
        self._lock, self._closed = threading.Lock(), False

    @property
    def stations(self) -> dict[str, Station]:
        own = {webcam.KEY: self._webcam[1]} if self._webcam else {}
        return self._context.wall.stations | own

    def status(self) -> dict[str, Any]:
        viewer, stations = self.viewer, self.stations
        watched = [stations[key] for key in stations if key in viewer.view_request.feeds]
        feeds = [status.overview(station) for station in watched]
        for station, feed in zip(watched, feeds, strict=True):
            feed["dropped"] += viewer.skipped[feed["name"]]
            if feed["name"] == viewer.view_request.focus:
                prefix = "" if feed["name"] == webcam.KEY else self._context.stores.feed_prefix
                feed |= status.details(station, prefix)
                feed["latency_ms"] = viewer.latency_ms.get(feed["name"])
        return {"status": feeds, "tools": status.tool_looks(watched)}

    def obey(self, command: Command) -> str | None:
        """Why it could not be done, if so. It may take seconds."""
        try:
            if (station := self.stations.get(command.feed)) is None:
                raise InputError("This feed is not running.")
            carry_out(command, station, lambda: self._context.stores.of(self._visitor).models())
        except ToolsightError as error:
            return str(error)
        return None

    def take_frame(self, message: bytes) -> None:
        taken_s, pixels = webcam.read_frame(message)
        offset_s = self.viewer.clock_offset_s
        with self._lock:
            if self._closed or self.viewer.view_request.focus != webcam.KEY or offset_s is None:
                return
            source = (self._webcam or self._start_webcam())[0]
        if time.monotonic() + offset_s - taken_s < OLDEST_FRAME_S:
            source.put(pixels)
        else:
            source.skipped += 1

    def release_webcam(self) -> ExitStack | None:
        """Closing what it gives stops the webcam's session, and saves its open case."""
        released, self._webcam = self._webcam, None
        return released[2] if released else None

    def close(self) -> None:
        """The page may have left while its first frame was starting the webcam's session."""
        with self._lock:
            self._closed = True
        if webcam_run := self.release_webcam():
            webcam_run.close()

    def _start_webcam(self) -> tuple[webcam.Webcam, Station, ExitStack]:
        wall, stack = self._context.wall, ExitStack()
        source = webcam.Webcam(wall.detection)
        station = wall.webcam_station(source, self.viewer, self._visitor)
        station.prepare_cases = partial(self._add_files, station)
        stack.enter_context(running(station.session, [station]))
        self._webcam = source, station, stack
        return self._webcam

    def _add_files(self, station: Station) -> None:
        """Nothing of a webcam is stored but the cases that its owner starts."""
        out = self._context.scratch.new_folder(self._visitor)
        library = self._context.stores.of(self._visitor).folder
        add_sinks(station.session, Outputs(out, record="cases", find_cases=False, library=library))
