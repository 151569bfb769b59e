"""Rosters as people paste them."""

import pytest

from judge.errors import InvalidValueError
from judge.server.web.roster import names_in


@pytest.mark.parametrize(
    "roster",
    [
        "fast solver\n\n  slow  walker\n",
        "Name\nfast solver\nslow walker",
        "Team\nfast solver\nslow walker",
        "Students:\nfast solver\nslow walker",
        "fast solver\t12,5\n\t\nslow walker\t",
        "fast solver,fast@example.org,1\nslow walker,slow@example.org,2",
        "fast solver <fast@example.org>,\nslow walker, slow@example.org",
        '\ufeff"First name","Last name","Email address"\nfast,solver,a@example.org\nslow,walker,',
        "Surname;First name;Mark\nsolver;fast;1,5\nwalker;slow;2",
        'Identifier,"Full name",Note\nParticipant 1,fast solver,"a\nb"\nParticipant 2,slow walker,',
        "ID\tStudent\n1\tfast solver\n2\tslow walker",
        "Email,Display name\na@example.org,fast solver\nb@example.org,slow walker",
        "a@example.org;fast solver\nb@example.org;slow walker",
        "1,fast solver\n2,slow walker\nTotal,2",
        "Courriel;Nom\na@example.org;fast solver\nb@example.org;slow walker",
        "Class 4\n\nNAME\nfast solver\nslow walker",
        "Class 4, autumn\nFirst name, Last name\nfast, solver\nslow, walker",
        "sep=;\nName;Mark\nfast solver;1\nName;Mark\nslow walker;2\nTotal;3",
        "```csv\nName,First name\nsolver,fast\nwalker,slow\n```",
        "Student,ID,Section,HW (7)\n,,,Manual Posting\n  Points Possible,,,10\n"
        "fast solver,1,A,\nslow walker,2,A,",
    ],
)
def test_only_the_names_are_taken(roster):
    assert names_in(roster) == ["fast solver", "slow walker"]


@pytest.mark.parametrize(
    ("roster", "names"),
    [
        ("solver, fast\nwalker, slow", ["solver, fast", "walker, slow"]),
        ('Student,ID\n"solver, fast",1', ["solver, fast"]),
        ('student\nthe "fast" one', ["student", 'the "fast" one']),
        ("One, Student\nTwo, Student", ["One, Student", "Two, Student"]),
        ("20231234\n20231235", ["20231234", "20231235"]),
        ("Team Node.js\n.NET Ninjas\nTotal", ["Team Node.js", ".NET Ninjas", "Total"]),
    ],
)
def test_what_may_be_part_of_a_name_stays(roster, names):
    assert names_in(roster) == names


@pytest.mark.parametrize(
    ("roster", "said"),
    [
        ("fast\t1\n\n\t2", "line 3 has no name"),
        ("fast <fast@example.org>, slow <slow@example.org>", "line 1 has a mail address"),
        ('"fast\nslow', "quotation marks"),
        ("Email\nfast@example.org", "line 2 has a mail address"),
        ("Prénom;Nom\nfast;solver", "several columns could hold the names"),
        ("Class 4\nName\nfast", "line 2 is a heading"),
        ("Class 4\nfast,1\nslow,2", "line 1 has fewer cells"),
    ],
)
def test_a_line_that_would_be_lost_or_misread_is_named(roster, said):
    with pytest.raises(InvalidValueError, match=said):
        names_in(roster)
