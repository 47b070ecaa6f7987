"""The rules of docs/architecture.md that neither ruff nor the contract on layers holds."""

import ast
import graphlib
from collections import defaultdict

from tests.conftest import ROOT

PATHS = sorted((ROOT / "src").rglob("*.py"))
TREES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(path.read_text())
    )
    for path in PATHS
}


def imports_of(tree):
    """Also those inside functions, and those for types alone."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in TREES:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                if alias.name != "__version__":
                    yield submodule if submodule in TREES else node.module


def test_no_files_import_each_other():
    graph = {name: set(imports_of(tree)) for name, tree in TREES.items()}
    order = list(graphlib.TopologicalSorter(graph).static_order())  # which raises for a cycle
    assert order.index("torchcases.model.case") < order.index("torchcases.project")


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for name, tree in TREES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(name)
    assert "Timeline" in homes
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_no_module_has_a_leading_underscore():
    assert [name for name in TREES if "._" in name.replace(".__main__", "")] == []


def test_the_map_names_every_folder_and_module_at_the_top():
    page = (ROOT / "docs/architecture.md").read_text()
    tops = {path.relative_to(ROOT / "src/torchcases").parts[0] for path in PATHS}
    names = {top if top.endswith(".py") else f"{top}/" for top in tops if top[0] != "_"}
    assert [name for name in sorted(names) if f"`{name}`" not in page] == []
