"""The users file, and how long a login lasts."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsight.stream.errors import SettingsError
from toolsight.ui.web.access import users as users_module
from toolsight.ui.web.access.accounts import IDLE_LIMIT_S, Accounts, user_of
from toolsight.ui.web.access.users import Users

PASSWORD = "long enough"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(users_module, "READ_EVERY_S", -1)
    (tmp_path / "users").write_text(f"ann:{PASSWORD}\nbob:{PASSWORD}\n")
    return tmp_path / "users"


def started(file):
    return Accounts(Users(None, file), file.with_name("logins.json"))


def test_a_users_file_is_read_as_notepad_saves_it(file):
    file.write_bytes("\ufeffTutor: a:b c#defg \r\n\r\nZoe\u0308:cafe\u0301 noir\r\n".encode())
    users = Users("third:12345 #678", file)
    assert [users.password_of(name) for name in (" TUTOR", "zoë", "third")] == [
        "a:b c#defg",
        "café noir",
        "12345 #678",
    ]


@pytest.mark.parametrize("mark", ["#", "# ", "  #", "\t##", ";", "// ", "\ufeff#"])
def test_a_user_who_is_commented_out_has_no_account(file, mark):
    file.write_text(f"{mark}former:{PASSWORD}\n# The tutors\nann:{PASSWORD}\n")
    accounts = started(file)
    for name in ("former", f"{mark}former"):
        assert accounts.log_in(name, PASSWORD, "here", kept=False) is None
    assert accounts.log_in("ann", PASSWORD, "here", kept=False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"#ann:{PASSWORD}", "names no user"),
        (f"--ann:{PASSWORD}", "line 1 has a name that does not begin"),
        (f"!ann:{PASSWORD}", "line 1 has a name that does not begin"),
        (f"\nann:{PASSWORD} # until May", "line 2 has a # after a space"),
        (f"ann:{PASSWORD}\nAnn:another one", "line 2 gives Ann a second password"),
    ],
)
def test_a_line_in_doubt_is_refused_at_the_start(file, text, cause):
    file.write_text(text)
    with pytest.raises(SettingsError, match=cause):
        Users(None, file)


@given(st.text(":#; ab\n", max_size=40))
def test_any_users_file_gives_whole_logins_or_an_error(tmp_path_factory, text):
    file = tmp_path_factory.getbasetemp() / "users"
    file.write_text(text)
    try:
        users = Users(None, file)
    except SettingsError:
        return
    for line in text.split("\n"):
        name, _, password = (part.strip() for part in line.partition(":"))
        assert users.password_of(name) == (password if name[:1].isalpha() else None)


@pytest.mark.parametrize("line", ["", f"#bob:{PASSWORD}", "bob:another password", "bob"])
def test_a_change_to_the_file_ends_that_users_login_alone(file, line):
    accounts = started(file)
    ann, bob = (accounts.log_in(name, PASSWORD, "here", kept=True) for name in ("ann", "bob"))
    file.write_text(f"ann:{PASSWORD}\n{line}\n")
    assert (accounts.admits(ann), accounts.admits(bob)) == (True, False)
    assert accounts.log_in("bob", PASSWORD, "here", kept=False) is None
    file.unlink()
    assert not accounts.admits(ann)


def test_only_a_kept_login_outlasts_a_restart_and_only_until_it_logs_out(file):
    accounts = started(file)
    wall, desk = (accounts.log_in("Ann", PASSWORD, "here", kept) for kept in (True, False))
    stored = file.with_name("logins.json").read_text()
    assert wall.partition(".")[0] not in stored and PASSWORD not in stored
    accounts = started(file)
    assert (accounts.admits(wall), accounts.admits(desk), user_of(wall)) == (True, False, "ann")
    assert not accounts.admits(wall.replace(".ann", ".bob"))
    accounts.log_out(wall)
    assert not started(file).admits(wall)


def test_a_page_that_is_merely_open_does_not_prolong_its_login(file, monkeypatch):
    accounts, began = started(file), time.time()
    idle, busy = (accounts.log_in("ann", PASSWORD, "here", kept=False) for _ in range(2))
    monkeypatch.setattr(time, "time", lambda: began + IDLE_LIMIT_S - 60)
    assert accounts.admits(idle, in_use=False) and accounts.admits(busy)
    monkeypatch.setattr(time, "time", lambda: began + IDLE_LIMIT_S + 60)
    assert (accounts.admits(idle), accounts.admits(busy)) == (False, True)
