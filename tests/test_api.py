import ast
import re

import toolsight
from tests.media import numbered, write_video
from tests.needs import ROOT


def test_every_name_loads_and_is_known_to_type_checkers():
    stub = ast.parse((ROOT / "toolsight/__init__.pyi").read_text())
    assert sorted(ast.literal_eval(stub.body[-1].value)) == dir(toolsight)
    assert all(getattr(toolsight, name) for name in dir(toolsight))


def test_the_docs_use_only_names_that_exist():
    text = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    code = "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    used = set(re.findall(r"\btoolsight\.(\w+)", code))
    assert len(used) > 10
    assert used <= set(dir(toolsight))
    assert not re.search(r"(from|import) (stream|training|export|ui)\b", code)


def test_the_examples_of_the_api_page_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "archive").mkdir()
    for name in "surgery.mp4", "archive/second.mp4":
        write_video(tmp_path / name, numbered(20))
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/python-api.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example)
    assert "archive/second.mp4 results/second" in capsys.readouterr().out
    assert toolsight.Results("results/surgery").summary["frames"] == 5
