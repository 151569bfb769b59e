"""Which class is started. Any JDK will do: its class files are relabelled with a version."""

import pytest

from judge.building.jvm import main_class
from judge.entries.errors import BuildError
from judge.files.tree import File, Tree
from tests.entries.support import read, write

JAVA_17, JAVA_25 = 61, 69

SOURCE = """
class Classic { public static void main(String[] a) {} }
class Static { static void main(String[] a) {} }
class Instance { public void main(String[] a) {} }
class StaticBare { static void main() {} }
class Bare { void main() {} }
class PublicBare { public void main() {} }

class Private { private static void main(String[] a) {} }
class Returns { static int main(String[] a) { return 0; } }
abstract class Abstract { void main(String[] a) {} }
interface Default { default void main(String[] a) {} }
class Needy { Needy(int n) {} void main(String[] a) {} }
class Closed { private Closed() {} void main(String[] a) {} }
class Outer { class Inner { void main(String[] a) {} } }
class Shadowed { Shadowed(int n) {} static void main() {} void main(String[] a) {} }

class Extends extends Abstract {}
class Implements implements Default {}
class Heir extends Classic {}
interface Starter { static void main(String[] a) {} }
class NoHeir implements Starter {}
"""
BEST_FIRST = ["Classic", "Static", "StaticBare", "Instance", "Bare"]


@pytest.fixture(scope="module")
def compiled(bench, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("java"), {"A.java": SOURCE, "entry.yaml": "run: java A"})
    return bench.build(read(folder)).files.files


@pytest.fixture
def started(compiled):
    def choose(*names, version=JAVA_25, wanted=None):
        classes = {f"{name}.class": compiled[f"{name}.class"].content for name in sorted(names)}
        files = {path: File(c[:6] + version.to_bytes(2) + c[8:]) for path, c in classes.items()}
        return main_class(Tree(files), wanted)[0]

    return choose


@pytest.mark.parametrize("best", BEST_FIRST)
def test_the_most_usual_kind_of_main_is_started(started, best):
    assert started(*BEST_FIRST[BEST_FIRST.index(best) :]) == best


def test_entry_yaml_can_choose_a_less_usual_kind(started):
    assert started(*BEST_FIRST, wanted="Bare") == "Bare"


def test_only_rivals_of_the_same_kind_are_listed(started):
    with pytest.raises(BuildError, match=r"several classes .* \(Bare, PublicBare\)"):
        started("Bare", "PublicBare", "Needy")


@pytest.mark.parametrize(
    "name", ["Abstract", "Default", "Needy", "Closed", "Outer$Inner", "Shadowed"]
)
def test_a_main_that_java_cannot_call_is_passed_over_or_explained(started, name):
    assert started(name, "Bare") == "Bare"
    with pytest.raises(BuildError, match=r"cannot make an instance .*; make main static"):
        started(name)


def test_not_every_method_called_main_is_one(started):
    with pytest.raises(BuildError, match="no class has a main method"):
        started("Private", "Returns")
    with pytest.raises(BuildError, match="no class has a main method"):
        started(*BEST_FIRST[1:], version=JAVA_17)


def test_main_may_be_inherited(started):
    assert started("Abstract", "Extends") == "Extends"
    assert started("Default", "Implements") == "Implements"
    assert started("Classic", "Heir") == "Classic"
    assert started("Classic", "Heir", version=JAVA_17, wanted="Heir") == "Heir"
    with pytest.raises(BuildError, match=r"use one of Starter$"):
        started("Starter", "NoHeir", wanted="NoHeir")


def test_a_class_that_extends_itself_does_not_hang_the_judge(compiled):
    content = compiled["Heir.class"].content.replace(b"\0\7Classic", b"\0\4Heir")
    with pytest.raises(BuildError, match="no class has a main method"):
        main_class(Tree({"Heir.class": File(content)}), None)
