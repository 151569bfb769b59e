from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.errors import InputError, InvalidValueError
from judge.files import yaml_nodes
from judge.files.yaml import MAX_BYTES, MAX_FAULTS, load_yaml, parse_yaml


class Oven(msgspec.Struct, frozen=True):
    degrees: Annotated[int, msgspec.Meta(ge=50, le=300)] = 180
    hours: float = 1.0

    def __post_init__(self):
        if self.degrees * self.hours > 1000:
            raise InvalidValueError("it would burn", "bake it less")


class Cake(msgspec.Struct, frozen=True):
    name: str
    note: str | None = None
    fruit: str | list[str] = ""
    iced: bool = False
    shape: Literal["round", "none"] = "round"
    due: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    oven: Oven = Oven()
    layers: dict[str, Oven] = {}


@pytest.fixture(autouse=True, scope="module", params=["CBaseLoader", "BaseLoader"])
def either_parser(request):
    """PyYAML may be installed without libyaml; the default parser then stands in for it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(yaml_nodes, "_Parser", getattr(yaml, request.param, yaml.BaseLoader))
        yield


def read(text):
    return parse_yaml(text if isinstance(text, bytes) else text.encode(), Cake, name="cake.yaml")


def faults(text):
    with pytest.raises(InputError) as raised:
        read(text)
    return [str(fault) for fault in raised.value.faults]


@pytest.mark.parametrize("word", ["off", "yes", "true", "null", "no", "010", "1e3", "2027-01-01"])
def test_a_scalar_stays_a_word_where_text_is_wanted(word):
    cake = read(f"name: {word}\nnote: {word}\nfruit: [{word}]")
    assert cake == Cake(word, word, [word])


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("iced: Yes", "iced", True),
        ("iced: off", "iced", False),
        ("shape: None", "shape", "none"),
        ("note:", "note", None),
        ("note: ''", "note", ""),
        ("due: null", "due", None),
        ("due: 2027-06-13 20:00 -04:00", "due", datetime(2027, 6, 14, tzinfo=UTC)),
        ("due: 2027-06-14 00:00 UTC", "due", datetime(2027, 6, 14, tzinfo=UTC)),
        ("fruit: plum", "fruit", "plum"),
        ("oven:", "oven", Oven()),
        ("oven: {degrees: '0100', hours: 5e-1}", "oven", Oven(100, 0.5)),
        ("oven: {degrees: 200.0, hours: 2}", "oven", Oven(200, 2.0)),
    ],
)
def test_the_wanted_type_decides_what_a_scalar_means(line, field, value):
    assert getattr(read(f"name: x\n{line}"), field) == value


def test_aliases_and_merges_work_within_the_limits():
    cake = read("name: x\noven: &o {degrees: 90, hours: 2}\nlayers: {a: *o, b: {<<: *o, hours: 3}}")
    assert cake.layers == {"a": Oven(90, 2), "b": Oven(90, 3)}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_any_usual_encoding_and_line_ending_gives_the_same_value(encoding, newline):
    text = "---\nname: Zoë\noven:\n  degrees: 99\n".replace("\n", newline)
    assert read(text.encode(encoding)) == Cake("Zoë", oven=Oven(99))


def test_all_faults_are_reported_at_once_with_line_and_remedy():
    assert faults("name: a\nname: b\nfriut: fig\nhours: 2\niced: 3\noven:\n  degrees: 20\n") == [
        "cake.yaml:2: 'name' was already given on line 1; keep one of them",
        "cake.yaml:3: unknown key 'friut'; did you mean 'fruit'?",
        "cake.yaml:4: unknown key 'hours'; indent it under 'oven:'",
        "cake.yaml:5: iced cannot be '3'; give true or false",
        "cake.yaml:7: oven.degrees cannot be '20'; give a whole number from 50 to 300",
    ]


def test_a_misspelt_key_is_not_also_called_missing():
    assert faults("Name: x") == ["cake.yaml:1: unknown key 'Name'; did you mean 'name'?"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "name is missing"),
        ("name:", 1, "name has no value"),
        ("name: [a]", 1, "name cannot be a list; give text"),
        ("- name: a", 1, "the file cannot be a list"),
        ("name: a\nfruit:\n- fig\n- {a: b}", 4, "item 2 of fruit cannot hold keys"),
        ("name: a\nshape: oval", 2, "give one of none, round"),
        ("name: a\ndue: 2027-06-13 23:59", 2, "with its zone"),
        ("name: a\noven: {hours: 1e999}", 2, "oven.hours cannot be '1e999'"),
        ("name: a\noven: {hours: .nan}", 2, "give a number"),
        ("name: a\noven: {hours: 9}", 2, "oven: it would burn; bake it less"),
        ("name: a\nlayers:\n  top:\n  top:", 4, "'top' was already given on line 3"),
        ("name: a\noven:\n\thours: 1", 3, "a tab is used for indenting; indent with spaces"),
        ("name: a\noven:\n  hours: 1\n\tdegrees: 60", 4, "a tab is used"),
        ("A cake\nname: a", 1, "put a '#' before a title"),
        ("name: a\niced = no\nnote: b", 2, "not of the form 'key: value'"),
        ("name: a\nnote:b\niced: no", 2, "no space after 'note:'"),
        ("name: a\noven: {hours:1}", 2, "put a space after 'hours:'"),
        ("name: a\nnote: round: two", 2, "quote a value that holds ': '"),
        ("name: a\nnote: 'open\niced: no\n", 2, "close each quote"),
        ("name: a\n---\nname: b", 3, "a second document"),
        ("name: !!python/name:os.system", 1, "is not allowed"),
        ("name: a\nnote: \x1b[2J", 2, r"holds the character '\x1b'"),
        ('name: a\n"\\e[2J": 1', 2, r"unknown key '\x1b[2J'"),
        ("name: &a [*a]", 1, "the alias *a names no finished value"),
        ('name: "a\\0"', 1, r"holds the character '\x00'"),
        ("```yaml\nname: a\n```", 1, "a Markdown fence"),
        ("name: a\n[b]: c", 2, "a key is not a single word"),
    ],
)
def test_a_fault_names_its_line_and_cause(text, line, words):
    (fault,) = faults(text)
    assert fault.startswith(f"cake.yaml:{line}: ")
    assert words in fault


def doubling(first, step):
    return f"k0: &a0 {first}\n" + "".join(f"k{n + 1}: &a{n + 1} {step(n)}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("#" * (MAX_BYTES + 1), "over the limit of 256 KB", id="size"),
        pytest.param("[" * 200_000, "nested more than 20 levels", id="brackets"),
        pytest.param("- " * 100_000, "nested more than 20 levels", id="dashes"),
        pytest.param(doubling("x", lambda n: f"[*a{n}]"), "nested more", id="nested aliases"),
        pytest.param(doubling("x", lambda n: f"[*a{n}, *a{n}]"), "20,000 values", id="aliases"),
        pytest.param(
            doubling("x" * 9999, lambda n: f"[*a{n}, *a{n}]"), "characters", id="long aliases"
        ),
    ],
)
def test_a_file_past_a_limit_is_refused(text, words):
    (fault,) = faults(text)
    assert words in fault


@pytest.mark.parametrize("escape", ["\\ud800", "\\UFFFFFFFF"])
def test_an_escape_that_is_no_character_is_refused(escape):
    assert len(faults(f'name: "{escape}"')) == 1


def test_a_flood_of_faults_is_cut_short():
    found = faults("".join(f"key{number}: 1\n" for number in range(1000)))
    assert len(found) == MAX_FAULTS + 1
    assert "there are more faults" in found[-1]


def test_a_fault_in_a_file_names_its_path(tmp_path):
    (tmp_path / "a.yaml").write_text("name: x\niced: maybe\n")
    with pytest.raises(InputError) as raised:
        load_yaml(tmp_path / "a.yaml", Cake)
    assert [(fault.path, fault.line) for fault in raised.value.faults] == [(tmp_path / "a.yaml", 2)]


PIECES = [*Cake.__struct_fields__, *"[]{},\n\t'\"#|>?%!~é\x85\ufeff", ": ", "- ", "  ", "&a ", "*a"]
PIECES += ["<<", "---", "1", "\\ud800", "\\UFFFFFFFF", "!<%1b%ff>", "!<%1b> ", "name: x\n"]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_a_value_or_faults_that_are_safe_to_print(text):
    try:
        assert isinstance(read(text), Cake)
    except InputError as error:
        assert error.faults
        assert all(str(fault).isprintable() for fault in error.faults)
