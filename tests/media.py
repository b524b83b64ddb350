"""Videos that tests make for themselves."""

import math
from fractions import Fraction

import av
import numpy as np

RED, GREEN, BLUE, GREY = (200, 40, 40), (40, 180, 60), (40, 60, 200), (128, 128, 128)


def quadrants(width=128, height=96):
    """Looks different after any turn, flip or wrong colour conversion."""
    picture = np.empty((height, width, 3), np.uint8)
    x, y = width // 2, height // 2
    picture[:y, :x], picture[:y, x:], picture[y:, :x], picture[y:, x:] = RED, GREEN, BLUE, GREY
    return picture


def numbered(count, width=128, height=96):
    """Pictures that carry their number as eight bars."""
    for number in range(count):
        bars = np.unpackbits(np.array([number % 256], np.uint8)) * np.uint8(255)
        yield np.broadcast_to(bars.repeat(width // 8)[None, :, None], (height, width, 3)).copy()


def number_in(picture):
    width = picture.shape[1]
    bars = picture[picture.shape[0] // 8, width // 16 :: width // 8, 1]
    return int(np.packbits(bars > 128)[0])


def write_video(
    path,
    pictures,
    *,
    codec="libx264",
    pix_fmt="yuv420p",
    rate=30,
    times=None,
    container=None,
    container_options=None,
    options=None,
    prepare=None,
    convert=None,
    sound_s=0,
):
    """`prepare(stream)` sets tags, and `convert(frame)` may replace each frame."""
    pictures = list(pictures)
    time_base = Fraction(1, 1000) if times else 1 / Fraction(rate)
    with av.open(f"file:{path}", "w", container, container_options=container_options) as out:
        sound = out.add_stream("aac", 48000, layout="mono") if sound_s else None
        if pictures:
            usual = {"preset": "veryfast", "g": "15"} if codec == "libx264" else {}
            stream = out.add_stream(codec, rate, options=usual | (options or {}))
            encoder = stream.codec_context
            encoder.height, encoder.width = pictures[0].shape[:2]
            encoder.pix_fmt, encoder.time_base = pix_fmt, time_base
            if codec not in ("libx264", "libx265"):
                encoder.bit_rate = 8_000_000
            if prepare:
                prepare(stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame = convert(frame) if convert else frame
            frame.pts, frame.time_base = round(times[index] * 1000) if times else index, time_base
            out.mux(stream.encode(frame))
        if pictures:
            out.mux(stream.encode(None))
        if sound:
            tone = np.sin(np.arange(int(48000 * sound_s)) / 20, dtype=np.float32)[None] / 2
            samples = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
            samples.sample_rate, samples.pts = 48000, 0
            out.mux(sound.encode(samples) + sound.encode(None))
    return path


def decoded(path):
    """(time, RGB picture) of every frame, by PyAV alone."""
    with av.open(f"file:{path}") as container:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in container.decode(video=0)]


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def with_secret(size_wh, place):
    """Grey, with magenta at `place`, which is in fractions of the picture."""
    width, height = size_wh
    picture = np.full((height, width, 3), 128, np.uint8)
    x1, y1 = math.ceil(place[0] * width), math.ceil(place[1] * height)
    picture[y1 : int(place[3] * height), x1 : int(place[2] * width)] = 255, 0, 255
    return picture


def secret_in(picture, level=100):
    """Whether any pixel leans to magenta by this much. No tool's colour does so by 100."""
    red, green, blue = np.moveaxis(picture.astype(int), -1, 0)
    return bool((np.minimum(red, blue) - green > level).any())
