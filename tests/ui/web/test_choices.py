"""What is set for a feed on the Live tab."""

import pytest

from toolsight.stream.errors import InputError, OutputError
from toolsight.stream.settings.view import View
from toolsight.ui.web.live.choices import Choice, Choices

MASKED = Choice(masks=("0,0,10,10@64x48",))


def test_a_page_cannot_uncover_what_the_server_was_told_to_hide():
    given = View(crop=(0, 0, 20, 20), masks=((0, 0, 5, 5),), hands_only=True)
    view = Choice(MASKED.masks, crop="0,0,64,48@64x48", hands_only=False).over(given)
    assert view == given.with_masks(MASKED.masks)


def test_masks_follow_their_camera_and_their_name_over_a_restart(tmp_path):
    files = [tmp_path / "library" / "choices.json", tmp_path / "state" / "choices.json"]
    first, second = Choices(files), Choices(files[1:])
    first.keep("camera 1", "Room 1", MASKED)
    second.keep("camera 2", "Room 2", Choice(hands_only=True))
    for known in (files, files[1:]):
        again = Choices(known)
        assert again.of("camera 1", "Room 2") == again.of("new address", "Room 1") == MASKED
        assert again.of("camera 3", "Room 3") == Choice()


def test_masks_that_cannot_be_kept_or_read_are_not_passed_over(tmp_path):
    (tmp_path / "damaged").write_text("{")
    with pytest.raises(OutputError, match="only until the server stops"):
        Choices([tmp_path / "damaged" / "choices.json"]).keep("camera", "Room", MASKED)
    with pytest.raises(InputError, match="damaged"):
        Choices([tmp_path / "damaged"])
