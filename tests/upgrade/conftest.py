"""Each archive here holds folders that the release of that commit made. Never make one again.

contest   a kit, submissions (one replaced, one late), a run, feedback, a site and an anonymous one
ties      two entries about a quarter apart after one round, a disqualification and an order
chain     in the second, two that share a rank only once their leader is disqualified
course    two problems, a late penalty, an adjustment and support files; not in the first
GAME      in the first, one for each game; `doubt` has a timeout that it doubted
package   in the third, with its sources published; `exported` has a `.timelimit` that it ignored
server    in the third, after four uploads and a question; people.json has the tokens and ids
stray     in the first and third, Ruby that was off: an entry, and a file of the checker's
free      in the third, outputs that it read otherwise; in `marked`, for a byte-order mark
"""

import tarfile
from pathlib import Path

import pytest

RELEASES = FIRST, SECOND, THIRD = "56df672", "8b7205d", "e206f64"


@pytest.fixture
def made_by(tmp_path):
    def unpacked(release, name):
        for path in Path(__file__).parent.glob(f"{release}*.tar.xz"):
            with tarfile.open(path) as archive:
                members = [each for each in archive if each.name.split("/")[0] == name]
                archive.extractall(tmp_path, members, filter="data")
        return tmp_path / name

    return unpacked
