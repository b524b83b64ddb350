"""A server for a whole department: login, HTTPS, feeds and a library."""

import io
import json

import httpx
import numpy as np
import pytest
from gradio_client import Client, handle_file
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.stream.live.servers import wait_for
from tests.ui.web.harness import LOGIN, MASK, live_socket, log_in, open_tab, unpack, upload
from toolsight.ui.web.live.viewer import UNCONFIRMED_FRAMES

pytestmark = pytest.mark.slow


def frames(socket, count, confirm=True):
    found = {}
    while len(found) < count:
        header, jpeg = unpack(socket.recv(45))
        if jpeg:
            found[header["frame"]] = jpeg
            if confirm:
                socket.send(json.dumps({"drawn": header["feed"]}))
    return found


def test_the_wall_shows_each_feed_and_a_job_outlives_its_page(visit, room, footage):
    page = visit(room.url)
    log_in(page, "not the password")
    expect(page.get_by_role("alert")).to_have_text("Wrong name or password.")
    log_in(page)
    tiles = page.locator(".ts-tile")
    expect(tiles.first).to_contain_text("Left: forceps Right: needle driver")
    expect(tiles.locator(".ts-state")).to_have_text(["live", "reconnecting"])
    tiles.last.click()
    expect(page.locator("[data-show=name]")).to_have_text("Room 2")
    expect(page.locator("[data-view=causal] .ts-screen > p")).to_contain_text("does not answer: ")
    assert "camera-secret" not in page.content() + room.log.read_text()

    open_tab(page, "Recordings")
    upload(page, footage.clip)
    expect(page.locator("#recording-list")).to_contain_text("clip.mp4")
    page.close()
    wait_for((room.library / "clip" / "summary.json").exists, 45)

    colleague = visit(room.url)
    log_in(colleague)
    open_tab(colleague, "Library")
    expect(colleague.locator("#library tbody")).to_contain_text("clip")
    colleague.get_by_role("button", name="Log out").click()
    expect(colleague.get_by_label("Password")).to_be_visible()


def test_nothing_is_served_without_the_login(room, member, footage):
    client = Client(room.url, auth=tuple(LOGIN.values()), ssl_verify=room.trust, verbose=False)
    files = client.predict(handle_file(footage.mirrored), api_name="/analyze")
    assert "annotated.mp4" in files
    paths = ["/results/mirrored/annotated.mp4", "/results/mirrored/results.zip", "/config", "/"]
    paths += ["/results/comparison.csv", "/gradio_api/info", "/app/live.js"]
    with httpx.Client(base_url=room.url, verify=room.trust) as stranger:
        for path in paths:
            assert (member.get(path).status_code, stranger.get(path).status_code) == (200, 401)
        assert stranger.put("/uploads?name=a.mp4", content=b"a").status_code == 401
        assert stranger.post("/gradio_api/call/feeds", json={"data": []}).status_code == 401
        cookie = stranger.post("/login", data=LOGIN).headers["set-cookie"]
        assert "HttpOnly" in cookie and "Secure" in cookie
    with pytest.raises(InvalidStatus), live_socket(room.url, ssl=room.trust):
        pass


def test_logging_out_ends_the_stream(room, member):
    with live_socket(room.url, cookies=member.cookies, ssl=room.trust) as socket:
        frames(socket, 1)
        member.post("/logout")
        with pytest.raises(ConnectionClosed, match="logged out"):
            frames(socket, 1000)


def test_a_command_is_carried_out_though_its_page_leaves_at_once(room, member):
    client = Client(room.url, auth=tuple(LOGIN.values()), ssl_verify=room.trust, verbose=False)
    with live_socket(room.url, "Room 2", cookies=member.cookies, ssl=room.trust) as socket:
        for action in ("confirm_view", "hands_only", "start_case"):
            socket.send(json.dumps({"command": {"feed": "Room 2", "action": action}}))
    wait_for(lambda: client.predict(api_name="/feeds")[1]["in_case"])


def test_viewers_share_each_encoding_and_a_stalled_one_slows_nobody(room, member):
    client = Client(room.url, auth=tuple(LOGIN.values()), ssl_verify=room.trust, verbose=False)

    def feed():
        return client.predict(api_name="/feeds")[0]

    def watch():
        return live_socket(room.url, cookies=member.cookies, ssl=room.trust, max_queue=None)

    def states():
        return room.lines.read_text().count('"Room 1"') // 2

    wait_for(lambda: feed()["viewers"] == 0)
    states_before, encoded_before = states(), feed()["encoded"]
    with watch() as stalled, watch() as other, watch() as quick:
        wait_for(lambda: feed()["viewers"] == 3)
        seen = frames(quick, 40)
        assert len(frames(stalled, UNCONFIRMED_FRAMES, confirm=False)) == UNCONFIRMED_FRAMES
        stalled.send(json.dumps({"clock": 0}))
        assert "status" in unpack(stalled.recv(45))[0]
        frames(other, 1)
    wait_for(lambda: feed()["viewers"] == 0)
    encoded = feed()["encoded"] - encoded_before
    # The file of states is fed by the same inference, and goes on without viewers.
    assert 40 <= encoded < 2 * (states() - states_before)
    later = states()
    wait_for(lambda: states() > later + 10)
    assert feed()["encoded"] - encoded_before == encoded

    x1, y1, x2, y2 = MASK
    picture = np.array(Image.open(io.BytesIO(seen[max(seen)])))
    assert picture[y1 + 8 : y2, x1 : x2 - 8].max() < 16 < picture.mean()
