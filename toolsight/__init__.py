"""toolsight's Python API: the names in `__init__.pyi`, each imported when first used.

So `import toolsight` is instant, and needs torch only once something is trained.
"""

import ast
from importlib import import_module
from pathlib import Path

from toolsight.telemetry import silence_telemetry

__version__ = "0.2.0"

silence_telemetry()

# In a checkout, stream/, export/, training/ and ui/ lie beside this folder; in a wheel, inside it.
if not Path(__file__).with_name("stream").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

_HOMES = {
    alias.asname or alias.name: (statement.module, alias.name)
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_text()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'toolsight' has no attribute {name!r}")
    module, original = _HOMES[name]
    return getattr(import_module(module), original)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "__version__"])
