"""Wrong calls, which are refused before anything is loaded."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from toolsight.stream.errors import SettingsError
from toolsight.ui.cli.main import app
from toolsight.ui.web.access.accounts import read_passwords


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--host 0.0.0.0", "needs a login"),
        ("--host ::", "needs a login"),
        ("--public-url https://lab.invalid", "needs a login"),
        ("--login educator:short", "shorter than 8"),
        ("--login only-a-password", "the login is not NAME:PASSWORD$"),
        ("--mask 0,0,10,10", "add --source"),
        ("--delay all", "no end"),
        ("--max-upload-gb nan", "no limit"),
    ],
)
def test_a_wrong_call_names_its_cause(arguments, cause):
    with pytest.raises(SettingsError, match=cause):
        CliRunner().invoke(app, ["serve", *arguments.split()], catch_exceptions=False)


def test_a_users_file_is_read_as_notepad_saves_it(tmp_path):
    (tmp_path / "users").write_bytes("\ufeffTutor: a:b c \r\n\r\nZoë:d\r\n".encode())
    assert read_passwords("third:e", tmp_path / "users") == {
        "tutor": "a:b c",
        "zoë": "d",
        "third": "e",
    }


@given(st.text(": ab\n", max_size=30))
def test_any_users_file_gives_whole_logins_or_an_error(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "users"
    file.write_text(text)
    try:
        passwords = read_passwords(None, file)
    except SettingsError:
        return
    assert passwords and all(name and password for name, password in passwords.items())
