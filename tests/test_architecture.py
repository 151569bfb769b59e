import ast
import re
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions

from tests.harness import ROOT

LAYERS = """
    __main__ cli server publishing organising statements courses report judging scoring store
    submissions upgrade.first_runs contest upgrade building entries languages games sandbox
    scoring.formats scoring.grading scoring.numbers results files errors __init__
""".split()  # noqa: SIM905


def layer_of(parts):
    return LAYERS.index(module if (module := ".".join(parts[:2])) in LAYERS else parts[0])


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down():
    upward = [
        f"{path.relative_to(ROOT)} imports {'.'.join(name)}"
        for path in (ROOT / "judge").rglob("*.py")
        for layer in [layer_of(path.relative_to(ROOT).with_suffix("").parts[1:])]
        for name in imports(path)
        if name[0] == "judge" and layer_of(name[1:]) < layer
    ]
    assert upward == []


def test_every_benchmark_can_be_imported():
    names = [path.stem for path in (ROOT / "benchmarks").glob("[a-z]*.py")]
    assert all(callable(import_module(f"benchmarks.{n}").main) for n in names if n != "common")


def test_the_solver_needs_only_the_standard_library():
    needed = {
        name[0] for path in (ROOT / "reference_solver").rglob("*.py") for name in imports(path)
    }
    assert needed - sys.stdlib_module_names == {"reference_solver"}


def test_every_library_that_the_judge_imports_is_declared():
    def names(requirements):
        return {
            re.sub(r"[_.]", "-", re.match(r"[\w.-]+", each)[0]).lower() for each in requirements
        }

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    always, extra = project["dependencies"], project["optional-dependencies"]["cluster"]
    own, providers = {"judge", "reference_solver"}, packages_distributions()
    undeclared = [
        f"{path.relative_to(ROOT)} imports {module}"
        for path in (ROOT / "judge").rglob("*.py")
        for declared in [names(always + extra if path.parent.name == "cluster" else always)]
        for module in {name[0] for name in imports(path)} - sys.stdlib_module_names - own
        if not names(providers.get(module, [])) & declared
    ]
    assert undeclared == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    broken = [
        f"{page.name}: {name}#{anchor}"
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
        for target in [page.parent / name if name else page]
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []
