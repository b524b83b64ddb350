"""Wrong calls, which are refused before anything is loaded."""

import pytest
from typer.testing import CliRunner

from toolsight.stream.errors import SettingsError
from toolsight.ui.cli.main import app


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
