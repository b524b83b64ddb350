import ast
import functools
import itertools
import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import toolsight
from tests.media import numbered, write_video
from tests.needs import ROOT

PAGES = sorted(
    [
        ROOT / "README.md",
        ROOT / "CHANGELOG.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("stream/models/bundled/*/MODEL_CARD.md"),
    ]
)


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


def test_the_api_page_names_everything():
    page = (ROOT / "docs/python-api.md").read_text()
    assert set(dir(toolsight)) - set(re.findall(r"\w+", page)) == {"__version__"}


def public_definitions():
    """Read from the source, since importing them all would load torch."""
    for statement in ast.parse((ROOT / "toolsight/__init__.pyi").read_text()).body:
        if isinstance(statement, ast.ImportFrom):
            file = ROOT.joinpath(*statement.module.split(".")[1:]).with_suffix(".py")
            names = {alias.name for alias in statement.names}
            body = ast.parse(file.read_text()).body
            yield from (node for node in body if getattr(node, "name", None) in names)


def undocumented(definition):
    """The parameters of a function or a constructor that its docstring does not name."""
    functions = [definition]
    if isinstance(definition, ast.ClassDef):
        functions = [node for node in definition.body if getattr(node, "name", "") == "__init__"]
    text = "\n".join(ast.get_docstring(node) or "" for node in [definition, *functions])
    named = {"self", *re.findall(r"`(\w+)`", text), *re.findall(r"^ +(\w+):", text, re.MULTILINE)}
    arguments = (node for function in functions for node in ast.walk(function.args))
    return [node.arg for node in arguments if isinstance(node, ast.arg) and node.arg not in named]


def test_public_functions_document_their_parameters():
    definitions = list(public_definitions())
    assert len(definitions) == len(dir(toolsight)) - len(["OFFLINE", "__version__"])
    assert {node.name: names for node in definitions if (names := undocumented(node))} == {}


def test_a_parameter_counts_as_documented_only_where_it_is_named_as_one():
    function = ast.parse('def f(a, b, *, c):\n """`a` times c.\n\n Args:\n     b: So.\n """')
    assert undocumented(function.body[0]) == ["c"]


@functools.cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for opening, heading in itertools.pairwise(tokens_of(page)):
        if opening.type == "heading_open":
            title = "".join(part.content for part in heading.children)
            anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def dead_links(page):
    parts = (part for token in tokens_of(page) for part in token.children or ())
    for link in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and url.fragment not in anchors_of(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_anchors_resolve(page):
    assert list(dead_links(page)) == []


def test_dead_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `a.csv` file\n\n```sh\n# Comment\n```\n\n[a](#the-acsv-file) [b](https://a.example)"
        "\n\n| [c](page.md#comment) | ![d](gone.png) |\n|---|---|\n"
    )
    assert list(dead_links(page)) == ["page.md#comment", "gone.png"]
