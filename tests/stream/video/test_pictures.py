import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, uid

from tests.media import quadrants
from toolsight.stream.errors import InputError
from toolsight.stream.video.pictures import picture_files, read_picture

GREY = quadrants()[..., 0]


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", "png"), ("P", "png"), ("CMYK", "jpg"), ("RGB", "webp")]
)
def test_colour_modes(tmp_path, mode, suffix):
    image = Image.fromarray(quadrants()).convert(mode, palette=Image.Palette.ADAPTIVE)
    image.save(tmp_path / f"a.{suffix}")
    assert np.median(np.abs(read_picture(tmp_path / f"a.{suffix}").astype(int) - quadrants())) <= 2


@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_deep_grey_equals_its_twin(tmp_path, white):
    Image.fromarray(np.round(GREY / 255 * white).astype(np.uint16)).save(tmp_path / "a.png")
    assert np.array_equal(read_picture(tmp_path / "a.png"), np.dstack([GREY] * 3))


@pytest.mark.parametrize(
    ("tag", "stored"),
    [(2, quadrants()[:, ::-1]), (3, np.rot90(quadrants(), 2)), (6, np.rot90(quadrants()))],
)
def test_exif_orientation(tmp_path, tag, stored):
    exif = Image.Exif()
    exif[0x0112] = tag
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif)
    assert np.median(np.abs(read_picture(tmp_path / "a.jpg").astype(int) - quadrants())) <= 2


@pytest.mark.parametrize("inverted", [False, True])
def test_dicom(tmp_path, inverted):
    ramp = np.arange(256, dtype=np.uint16).reshape(16, 16)
    tags = Dataset()
    tags.SOPClassUID = uid.SecondaryCaptureImageStorage
    stored = (255 - ramp if inverted else ramp) * 16
    tags.set_pixel_data(stored, "MONOCHROME1" if inverted else "MONOCHROME2", 12)
    tags.save_as(tmp_path / "IM0001", enforce_file_format=True)
    assert np.array_equal(read_picture(tmp_path / "IM0001")[..., 0], ramp)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [10_000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side):
    Image.new("L", (1, 1)).save(tmp_path / "a.png")
    content = bytearray((tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match="limit"):
        read_picture(tmp_path / "a.png")


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"text", "not a picture")])
def test_bad_pictures(tmp_path, content, cause):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_picture(tmp_path / "a.png")


def test_litter_is_skipped(tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in "A.JPG", "._A.JPG", "Thumbs.db", "__MACOSX/b.png":
        (tmp_path / name).touch()
    assert picture_files(tmp_path) == [tmp_path / "A.JPG"]
