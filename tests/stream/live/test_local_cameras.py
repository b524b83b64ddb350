import pytest
from av.device import DeviceInfo

from toolsight.stream.errors import InputError
from toolsight.stream.live.sources.local_cameras import locate


def cameras(*names):
    return [
        DeviceInfo(n, d, False, ["video"])
        for n, d in zip(names, ("HD Webcam", "HD Capture"), strict=True)
    ]


@pytest.mark.parametrize(
    ("driver", "names", "second"),
    [
        ("v4l2", ("/dev/video0", "/dev/video1"), "/dev/video1"),
        ("dshow", ("@device_pnp_a", "@device_pnp_b"), "video=@device_pnp_b"),
        ("avfoundation", ("0", "1"), "1:none"),
    ],
)
def test_a_camera_is_found_by_index_or_name(driver, names, second):
    assert locate("1", cameras(*names), driver) == second
    assert locate("capture", cameras(*names), driver) == second
    with pytest.raises(InputError, match="several cameras match"):
        locate("HD", cameras(*names), driver)
    with pytest.raises(InputError, match="no such camera; found: HD Webcam"):
        locate("endoscope", cameras(*names), driver)
