import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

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


def test_a_phones_heic_in_tiles_and_on_its_side():
    picture = read_picture(Path(__file__).with_name("quadrants.heic"))
    assert np.median(np.abs(picture.astype(int) - quadrants())) <= 2


@pytest.mark.parametrize("suffix", ["jfif", "avif", "jp2", "gif", "tif"])
def test_other_formats_are_found_and_read(tmp_path, suffix):
    Image.fromarray(quadrants()).save(tmp_path / f"a.{suffix}")
    (file,) = picture_files(tmp_path)
    assert np.median(np.abs(read_picture(file).astype(int) - quadrants())) <= 3


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (255, 0)])
@pytest.mark.parametrize("name", ["RGBA.png", "LA.png", "P.png", "P.gif", "RGBA.webp"])
def test_a_drawing_on_transparency_stays_visible(tmp_path, name, ink, paper):
    samples = np.full((8, 8, 4), ink, np.uint8)
    samples[..., 3], samples[2:6, 2:6, 3] = 0, 255
    image = Image.fromarray(samples)
    image = image.quantize() if name[0] == "P" else image.convert(name.split(".")[0])
    clear = {"transparency": image.getpixel((0, 0)), "optimize": False} if "gif" in name else {}
    image.save(tmp_path / name, lossless=True, **clear)
    picture = read_picture(tmp_path / name)
    assert (picture[4, 4].tolist(), picture[0, 0].tolist()) == ([ink] * 3, [paper] * 3)


def test_a_colour_profile_and_a_gamma_are_applied(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"#XYZ").replace(b"bXYZ", b"rXYZ").replace(b"#XYZ", b"bXYZ")
    Image.fromarray(quadrants()[..., ::-1]).save(tmp_path / "a.png", icc_profile=swapped)
    assert np.abs(read_picture(tmp_path / "a.png").astype(int) - quadrants()).max() <= 1
    Image.fromarray(quadrants()).save(tmp_path / "a.png", icc_profile=b"broken")
    assert np.array_equal(read_picture(tmp_path / "a.png"), quadrants())
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", struct.pack(">I", 100_000))
    Image.new("L", (2, 2), 55).save(tmp_path / "a.png", pnginfo=linear)
    assert read_picture(tmp_path / "a.png").max() == 127


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_a_tiff_in_which_zero_is_white(tmp_path, depth):
    path = tmp_path / "a.tif"
    Image.fromarray(np.array([[0, np.iinfo(depth).max]], depth)).save(path)
    black_is_zero = struct.pack("<HHIH", 262, 3, 1, 1)
    path.write_bytes(path.read_bytes().replace(black_is_zero, black_is_zero[:-2] + bytes(2)))
    assert read_picture(path)[0, :, 0].tolist() == [255, 0]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_not_its_picture(tmp_path, progressive):
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    Image.fromarray(noise).save(path := tmp_path / "a.jpg", progressive=progressive)
    content, whole = path.read_bytes(), read_picture(path)
    for missing in 1, 2:
        path.write_bytes(content[:-missing])
        assert np.array_equal(read_picture(path), whole)
    path.write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match="cut short"):
        read_picture(path)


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


def test_litter_is_skipped_and_unread_pictures_are_counted(tmp_path, caplog):
    (tmp_path / "__MACOSX").mkdir()
    for name in "A.JPG", "B.HEIC", "._A.JPG", "Thumbs.db", "__MACOSX/b.png", "c.CR2", "d.cr2":
        (tmp_path / name).touch()
    assert picture_files(tmp_path) == [tmp_path / "A.JPG", tmp_path / "B.HEIC"]
    assert caplog.messages == [f"{tmp_path}: pictures of these kinds are left out: 2 .cr2"]
