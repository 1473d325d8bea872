"""The package's modules form layers."""

import ast
import graphlib
import unittest
from pathlib import Path

import ringkv


def imports_of(source, modules):
    """The package's modules that a source imports anywhere, also in a function or for its types alone."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            names = [node.module.split(".")[0]] if node.module else [alias.name for alias in node.names]
            found |= {name if name in modules else "__init__" for name in names}
    return found


def check_layers(sources):
    graphlib.TopologicalSorter({name: imports_of(source, sources) for name, source in sources.items()}).prepare()


class Imports(unittest.TestCase):
    def test_no_modules_import_each_other_in_a_circle(self):
        package = Path(ringkv.__file__).parent
        sources = {path.stem: path.read_text() for path in package.glob("*.py")}
        generated = (package / "_generated" / "operations.py").read_text()
        check_layers(sources | {"_generated": generated.replace("from . import wire", "pass")})

    def test_the_check_finds_a_circle(self):
        for sources in [
            {"a": "from . import b", "b": "if TYPE_CHECKING:\n    from .a import A"},
            {"__init__": "from .a import A", "a": "def f():\n    from . import A"},
        ]:
            self.assertRaises(graphlib.CycleError, check_layers, sources)
