"""What entrants may have of a package. Nothing is run."""

import pytest

from judge.contest.export import public_package_files
from judge.contest.load import load_contest
from judge.errors import InputError
from judge.organising.kit import kit_of
from tests.packages.examples import PLAIN, Link, make


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("attachments/a.txt", "data/secret/1.ans"),
        ("attachments/a.txt", "statement/solution.tex"),
        ("statement/problem.sv.md", "submissions/accepted/adds.sh"),
        ("data/sample/1.in", "data/secret/1.in"),
        ("data/sample/1.out", "data/secret/1.ans"),
    ],
)
def test_a_link_takes_nothing_secret_into_the_kit(tmp_path, name, target):
    files = {"statement/solution.tex": "", name: Link("../" * name.count("/") + target)}
    samples = load_contest(make(tmp_path, PLAIN | files), part="sample")
    with pytest.raises(InputError, match=f"{name}: would give away {target}"):
        kit_of(samples, samples, "")


def test_a_link_to_a_public_file_is_followed(tmp_path):
    make(tmp_path, PLAIN | {"attachments/a.txt": Link("../data/sample/1.in")})
    public = public_package_files(load_contest(tmp_path, part="sample"))
    assert public["package/attachments/a.txt"].read() == b"1 2\n"
