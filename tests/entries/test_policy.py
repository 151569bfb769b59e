import re
from pathlib import Path

import pytest

from judge.entries.policy import BuildLimits, EntryPolicy, rules_for
from judge.errors import InputError
from judge.languages.changes import LanguageChange
from judge.languages.language import Language, faults_of, is_optional, optional_languages
from tests.entries.support import RULES, rules_from

MANUAL = (Path(__file__).parents[2] / "docs/entries.md").read_text()


def test_the_built_in_languages_pass_the_checks_that_an_organisers_must():
    for name, language in (RULES.languages | optional_languages()).items():
        assert (language.name, list(faults_of(language))) == (name, [])


def test_a_contest_can_change_every_field_of_a_language():
    assert {"name", *LanguageChange.__struct_fields__} == set(Language.__struct_fields__)


def test_a_change_keeps_the_fields_that_it_does_not_name():
    go = rules_from(languages="go: {env: {GOGC: 'off'}}").languages["go"]
    assert go.env == RULES.languages["go"].env | {"GOGC": "off"}
    assert go.build == RULES.languages["go"].build


def test_a_new_build_drops_the_old_fallback():
    assert rules_from(languages="c: {build: cc -Werror main.c}").languages["c"].fallback == ""


@pytest.mark.parametrize(
    ("entries", "languages", "message"),
    [
        ("languages: [C++]", "{}", "did you mean 'cpp'?"),
        ("languages: [cobol]", "{}", "use one of c, cpp, rust"),
        ("languages: [C#]", "{}", "did you mean 'csharp'?"),
        ("{}", "kotiln: {}", "did you mean 'kotlin'?"),
        ("languages: [ruby]", "perl: {suffixes: [.rb]}", "perl and ruby both claim .rb"),
        ("languages: []", "{}", "name a language"),
        ("{}", "pyhton: {flags: -O}", "lacks suffixes, programs, run"),
        ("{}", "A B: {}", "cannot name a language"),
        ("{}", "c: {build: 'cc {source}'}", "unknown placeholder {source}"),
        ("{}", 'c: {flags: "-D\'x"}', "close it"),
        ("{}", "c: {suffixes: [c]}", "with one dot"),
        ("{}", "c: {suffixes: [.py]}", "c and python both claim .py"),
        ("{}", "c: {run: ' '}", "run is empty"),
        ("{}", "c: {visible: [lib]}", "absolute path"),
        ("{}", "c: {main_pattern: (}", "not a regular expression"),
        ("{}", "c: {commands: {../cc: cc}}", "plain name"),
        ("{}", "perl: {static: -x, self_test: ''}", "give both build and self_test"),
    ],
)
def test_rules_that_cannot_work_are_refused_with_a_remedy(entries, languages, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        rules_from(entries, languages)


def test_a_limit_must_be_positive():
    with pytest.raises(InputError, match="cpu_seconds"):
        rules_from("build: {cpu_seconds: 0}")


def test_the_manual_explains_every_key():
    schemas = (EntryPolicy, BuildLimits, LanguageChange)
    keys = {key for schema in schemas for key in schema.__struct_encode_fields__}
    assert {key for key in keys if not re.search(rf"`{key}`|\b{key}:", MANUAL)} == set()


def test_the_manual_states_the_real_defaults_and_flags():
    block = re.search(r"```yaml\nentries:.*?\n(.*?)```", MANUAL, re.DOTALL)[1]
    stated = rules_from(block)
    assert stated.languages == RULES.languages
    assert EntryPolicy(languages=stated.policy.languages) == stated.policy
    built_in = RULES.languages | optional_languages()
    assert [each.name for each in built_in.values() if each.flags not in MANUAL] == []


def test_an_optional_language_is_unknown_until_it_is_asked_for():
    assert list(optional_languages()) == ["kotlin", "csharp", "ruby", "haskell", "pypy"]
    assert not any(map(is_optional, RULES.known))
    assert list(rules_from(languages="kotlin: {}").languages) == [*RULES.languages, "kotlin"]
    named = rules_from("languages: [ruby, c]")
    assert (list(named.languages), list(named.known)) == (["ruby", "c"], [*RULES.known, "ruby"])


def test_an_optional_language_can_be_changed():
    haskell = rules_from(languages="haskell: {flags: -O1}").languages["haskell"]
    assert (haskell.flags, haskell.build) == ("-O1", optional_languages()["haskell"].build)


@pytest.mark.parametrize("entries", ["{}", "languages: [ruby]"])
def test_a_whole_definition_takes_nothing_from_the_optional_one_of_its_name(entries):
    rules = rules_from(entries, "ruby: {suffixes: [.rb], programs: [ruby], run: 'ruby {main}'}")
    assert rules.languages["ruby"] == Language(
        name="ruby", title="ruby", suffixes=(".rb",), programs=("ruby",), run="ruby {main}"
    )


def test_every_language_leaves_out_only_one_whose_suffix_is_taken():
    jruby = {"jruby": LanguageChange(suffixes=(".rb",), programs=("jruby",), run="jruby {main}")}
    assert "jruby" in rules_for(EntryPolicy(), jruby).languages
    rules = rules_for(EntryPolicy(), jruby, every_language=True)
    assert list(rules.languages) == [*RULES.known, "jruby", "kotlin", "csharp", "haskell", "pypy"]
    only_c = rules_for(EntryPolicy(languages=("c",)), jruby, every_language=True)
    assert (list(only_c.languages), only_c.known) == (["c"], rules.known)


def test_pypy_has_the_suffixes_that_the_contest_gives_python():
    rules = rules_from(languages="{pypy: {}, python: {suffixes: [.py, .py3]}}")
    assert rules.languages["pypy"].suffixes == (".py", ".py3")
