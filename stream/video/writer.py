"""H.264 in MP4, as browsers play it."""

from fractions import Fraction
from pathlib import Path
from typing import Final

import av

from toolsight.stream.runtimes.machine import usable_cores
from toolsight.stream.video.canvas import LIMITED_RANGE, Canvas
from toolsight.stream.video.sound import Sound

TIME_BASE: Final = Fraction(1, 90_000)
X264_OPTIONS: Final = {"preset": "ultrafast", "tune": "zerolatency", "qp": "27"}
"""A constant quantizer spares the analysis of each frame that `crf` needs: half the time."""
DEBLOCKED: Final = {"x264-params": "deblock=0,0"}
MAX_DEBLOCKED_PIXELS: Final = 1280 * 720
"""In a larger picture the blocks are too small to see."""
KEYFRAME_INTERVAL_S: Final = 2
WHOLE_FILE: Final = {"movflags": "faststart"}
FRAGMENTED: Final = {
    "movflags": "empty_moov+default_base_moof",
    "frag_duration": "500000",
    "flush_packets": "1",
}


class VideoWriter:
    """The first frame lies at time 0; later ones keep their distance from it or `start_s`."""

    def __init__(
        self,
        path: Path,
        fps: float,
        *,
        fragmented: bool = False,
        sound: Sound | None = None,
        start_s: float | None = None,
    ) -> None:
        """A fragmented file stays readable if the process is killed."""
        options = FRAGMENTED if fragmented else WHOLE_FILE
        self._container = av.open(f"file:{path}", "w", "mp4", container_options=dict(options))
        self._rate = Fraction(min(max(fps, 0.1), 240)).limit_denominator(1001)
        self._sound, self._fragmented = sound, fragmented
        self._stream: av.VideoStream | None = None
        self._start_s, self._pts, self._step = start_s, -1, round(1 / self._rate / TIME_BASE)

    def write(self, canvas: Canvas, time_s: float) -> None:
        image = canvas.to_av()
        image.time_base = TIME_BASE
        if self._start_s is None:
            self._start_s = time_s
        if self._stream is None:
            self._stream, image.pts = self._begin(canvas), 0
        else:
            image.pts = max(round((time_s - self._start_s) / TIME_BASE), self._pts + 1)
            self._step = image.pts - self._pts
        self._pts = image.pts
        self._mux(self._stream.encode(image))

    def close(self) -> None:
        with self._container:
            if self._stream is not None:
                self._mux(self._stream.encode(None))
            if self._sound:
                self._sound.close()

    def _mux(self, packets: "list[av.Packet[av.VideoStream]]") -> None:
        for packet in packets:
            packet.duration = self._step  # Only the last one's counts: it ends the video.
            self._container.mux(packet)
        if self._sound:
            self._sound.copy_until(float((self._pts + self._step) * TIME_BASE))

    def _begin(self, canvas: Canvas) -> av.VideoStream:
        is_small = canvas.size_wh[0] * canvas.size_wh[1] <= MAX_DEBLOCKED_PIXELS
        options = X264_OPTIONS | (DEBLOCKED if is_small else {})
        stream = self._container.add_stream("libx264", self._rate, options=options)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.width, encoder.height = canvas.size_wh
        encoder.pix_fmt = "yuv420p"
        encoder.colorspace, encoder.color_range = canvas.colourspace, LIMITED_RANGE
        encoder.time_base = stream.time_base = TIME_BASE
        encoder.gop_size = max(1, round(KEYFRAME_INTERVAL_S * self._rate))
        cores = usable_cores()
        keeps_up = cores <= 2 and encoder.width * encoder.height <= 1024 * 576
        encoder.thread_count = 1 if keeps_up else min(cores, 8)
        # Frame threads are faster, but hold frames back that a killed run would lose.
        encoder.thread_type = "SLICE" if self._fragmented else "FRAME"
        if self._sound:
            self._sound.attach(self._container)
        return stream
