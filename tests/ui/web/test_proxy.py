"""Behind nginx, under a path, with the configuration that docs/web.md gives."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.needs import ROOT, free_port, program
from tests.stream.live.servers import Process, self_signed
from tests.ui.web.harness import LOGIN, log_in, open_tab, serving, upload
from toolsight.ui.web.access.accounts import FAILURES_A_MINUTE

pytestmark = pytest.mark.slow


def nginx(folder, port, upstream):
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/web.md").read_text(), re.S)[1]
    certificate, key = self_signed(folder)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} http { access_log off; "
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + f"server {{ listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; "
        + f"ssl_certificate_key {key}; {location.replace('7860', str(upstream))} }} }}"
    )
    return Process([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "log"], port)


def test_the_app_works_behind_a_proxy_and_leaves_no_files(visit, footage, tmp_path):
    port, upstream = free_port(), free_port()
    url = f"https://localhost:{port}/toolsight/"
    (tmp_path / "users").write_text(":".join(LOGIN.values()))
    options = "--public-url", url, "--users", tmp_path / "users"
    with serving(*options, port=upstream) as server, nginx(tmp_path, port, upstream):
        page = visit(url)
        log_in(page)
        page.get_by_role("button", name="Use my webcam").click()
        expect(page.locator("[data-view=causal] [data-side=left] output")).to_have_text("forceps")
        open_tab(page, "Recordings")
        upload(page, footage.mirrored)
        video = page.locator("#recording video")
        expect(video).to_have_js_property("videoWidth", 640)

        tries = [LOGIN | {"password": "a slip"}] * FAILURES_A_MINUTE + [LOGIN]
        with httpx.Client(base_url=server.url) as client:
            answers = [client.post("/login", data=form).status_code for form in tries]
        assert answers == [401] * FAILURES_A_MINUTE + [429]

        assert list(server.temporary.rglob("mirrored.mp4"))
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert not [path for path in server.temporary.rglob("*") if path.is_file()]
