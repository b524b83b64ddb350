"""DICOM stills and cines, in the transfer syntaxes that devices write."""

import io
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from tests.media import number_in, numbered, write_video
from toolsight.stream.common.files import find_videos
from toolsight.stream.errors import InputError
from toolsight.stream.settings.analysis import Span
from toolsight.stream.video.file import VideoFile
from toolsight.stream.video.pictures import picture_files, read_picture

SAMPLES = Path(pydicom.__file__).parent / "data/test_files"
RAMP = np.arange(256, dtype=np.uint16).reshape(16, 16)


def save(path, samples, colours="RGB", bits=8, syntax=None, encoded=None, **more):
    tags = Dataset()
    tags.SOPClassUID = uid.SecondaryCaptureImageStorage
    tags.set_pixel_data(samples, colours, bits)
    if encoded:
        tags.PixelData = encoded
    tags.file_meta.TransferSyntaxUID = syntax or uid.ExplicitVRLittleEndian
    tags.update(more)
    tags.save_as(path, enforce_file_format=True)
    return path


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("syntax", [None, uid.DeflatedExplicitVRLittleEndian])
def test_a_grey_still(tmp_path, inverted, syntax):
    stored, colours = (255 - RAMP, "MONOCHROME1") if inverted else (RAMP, "MONOCHROME2")
    path = save(tmp_path / "IM0001", stored * 16, colours, 12, syntax)
    assert np.array_equal(read_picture(path)[..., 0], RAMP)
    assert picture_files(tmp_path) == [path]


def test_pixels_that_are_not_square(tmp_path):
    path = save(tmp_path / "a.dcm", RAMP, "MONOCHROME2", 12, PixelAspectRatio=[1, 2])
    assert read_picture(path).shape == (16, 32, 3)


@pytest.mark.parametrize(
    ("name", "twin", "error"),
    [
        ("MR_small_jpeg_ls_lossless", "MR_small", 0),
        ("MR_small_jp2klossless", "MR_small", 0),
        ("SC_rgb_jpeg_gdcm", "SC_rgb_rle", 0),  # JPEG-Lossless
        ("SC_rgb_jls_lossy_line", "SC_rgb_rle", 2),
    ],
)
def test_compressed_stills_equal_their_twins(name, twin, error):
    picture, expected = (read_picture(SAMPLES / f"{each}.dcm") for each in (name, twin))
    assert np.abs(picture.astype(int) - expected).max() <= error


@pytest.mark.parametrize(
    ("name", "message"),
    [("SC_rgb_jls_lossy_sample", r"python-gdcm.*gdcmconv"), ("rtplan", "holds no picture")],
)
def test_what_cannot_be_read_names_its_cure(name, message):
    with pytest.raises(InputError, match=message):
        read_picture(SAMPLES / f"{name}.dcm")


def jpeg(picture):
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def cine(path, form, **more):
    pictures = np.array(list(numbered(30)))
    if form == "grey":
        return save(path, pictures[..., 0].astype(np.uint16) * 16, "MONOCHROME2", 12, **more)
    if form == "jpeg":
        more |= {"encoded": encapsulate(list(map(jpeg, pictures))), "syntax": uid.JPEGBaseline8Bit}
        return save(path, pictures, PhotometricInterpretation="YBR_FULL_422", **more)
    if form in ("mp4", "ts", "h264"):
        stream = write_video(path.with_suffix(f".{form}"), pictures, rate=20).read_bytes()
        more |= {"encoded": encapsulate([stream], 3, has_bot=False), "syntax": uid.MPEG4HP41}
    return save(path, pictures, **more)


@pytest.mark.parametrize("form", ["plain", "grey", "jpeg", "mp4", "ts", "h264"])
def test_a_cine_is_read_whole_at_its_own_rate(tmp_path, form):
    video = VideoFile(cine(tmp_path / "a.dcm", form, FrameTime=50))
    seen = [(f.index, f.time_s, number_in(f.to_rgb())) for f in video.frames()]
    assert seen == [(n, round(n / 20, 6), n) for n in range(30)]
    assert video.problems == video.notes == []
    assert [f.index for f in VideoFile(video.path, span=Span(1.39)).frames()] == [28, 29]
    assert number_in(video.frame_at(1).to_rgb()) == 20


def test_an_ultrasound_machines_cine():
    video = VideoFile(SAMPLES / "examples_ybr_color.dcm")
    assert (len(list(video.frames())), round(video.fps), video.problems) == (30, 30, [])


def test_a_cines_uneven_or_missing_times(tmp_path):
    uneven = cine(tmp_path / "a.dcm", "plain", FrameTimeVector=[0] + [10] * 28 + [720])
    assert [frame.time_s for frame in VideoFile(uneven).frames()][-2:] == [0.28, 1]
    assert "states no frame rate" in VideoFile(cine(tmp_path / "b.dcm", "plain")).notes[0]


def test_a_cut_cine_is_incomplete(tmp_path):
    path = cine(tmp_path / "a.dcm", "plain", CineRate=20)
    path.write_bytes(path.read_bytes()[: -128 * 96 * 3 * 10 - 7])
    video = VideoFile(path)
    assert len(list(video.frames())) == 19
    assert video.problems == ["the file is cut short or damaged: 19 of 30 frames"]


def test_a_folder_gives_its_cines_and_counts_its_stills(tmp_path, caplog):
    save(tmp_path / "still.dcm", RAMP, "MONOCHROME2", 12)
    moving = cine(tmp_path / "1.2.840.7", "plain")
    assert find_videos(tmp_path) == [moving]
    assert "1 DICOM files hold no video" in caplog.text
    read_picture(moving)
    assert "holds 30 pictures: one is read" in caplog.text
