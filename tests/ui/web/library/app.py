"""The library's routes in this process, without Gradio, the gate or a port."""

import io
import secrets
from contextlib import closing, contextmanager
from types import SimpleNamespace

import av
from fastapi import FastAPI
from starlette.testclient import TestClient

from tests.stream.live.servers import wait_for
from toolsight.ui.web.context import AppContext
from toolsight.ui.web.library_parts import library_routes, open_stores
from toolsight.ui.web.scratch import Scratch
from toolsight.ui.web.settings import Serving


class Visitor(TestClient):
    def call(self, path, **content):
        answer = self.post(f"/api/{path}", json=content)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def refusal(self, path, **content):
        answer = self.post(f"/api/{path}", json=content)
        assert answer.status_code == 400, answer.text
        return answer.json()["detail"]

    def read(self, path, **query):
        return self.get(f"/api/{path}", params=query).raise_for_status().json()

    def upload(self, name, content):
        return self.put("/uploads", params={"name": name}, content=content).json()

    def add(self, video, name=None, **options):
        """Waits for the analysis, and returns the name of the results."""
        upload = self.upload(name or video.name, video.read_bytes())
        return self.settled(self.call("recordings", uploads=[upload], **options)["name"])

    def settled(self, name):
        self.store.finished(name)
        return name

    def edit(self, recording, action, ticket=None, **values):
        edit = {"action": action, **values}
        return self.call(
            f"recordings/{recording}/edits", ticket=ticket or secrets.token_hex(), edit=edit
        )

    def file(self, path):
        return self.get(f"/results/{path}").raise_for_status().content

    def pictures(self, path):
        with av.open(io.BytesIO(self.file(path))) as video:
            return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]

    def rows(self):
        return {row["title"]: row for row in self.read("library")["rows"]}

    def taught(self):
        wait_for(lambda: not self.store.teaching.busy)
        return self.read("teaching")["job"]


@contextmanager
def running(library, models, feed_cases=None):
    """Each call is a new start of the server."""
    library.mkdir(exist_ok=True)
    serving, feeds = Serving(library=library), {"Room 1": None}
    wall = SimpleNamespace(models=lambda: feeds, use_model=feeds.__setitem__, is_example=False)
    with (
        closing(Scratch(library)) as scratch,
        closing(open_stores(serving, scratch, models, feed_cases)) as stores,
    ):
        stores.library.resume()
        app = FastAPI()
        for router in library_routes(AppContext(serving, models, scratch, stores, wall)):
            app.include_router(router)

        async def as_educator(scope, receive, send):
            await app(scope | {"state": {"visitor": "one", "user": "educator"}}, receive, send)

        with Visitor(as_educator) as visitor:
            visitor.store, visitor.folder = stores.library, library
            yield visitor
