import re
from pathlib import Path

import pytest

from judge.entries.policy import BuildLimits, EntryPolicy
from judge.errors import InputError
from judge.languages.language import Language, LanguageChange, faults_of
from tests.entries.support import RULES, rules_from

MANUAL = (Path(__file__).parents[2] / "docs/entries.md").read_text()


def test_the_built_in_languages_pass_the_checks_that_an_organisers_must():
    for name, language in RULES.languages.items():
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


@pytest.mark.parametrize("entries", ["exclude: [“*.csv”]", "name_pattern: “(.+)_”"])
def test_a_pattern_in_a_word_processors_quotes_is_refused(entries):
    with pytest.raises(InputError, match="is in curly quotes; use straight ones"):
        rules_from(entries)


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
    assert [each.name for each in RULES.languages.values() if each.flags not in MANUAL] == []


def test_a_language_of_the_contests_may_take_the_suffix_of_one_that_it_does_not_name():
    jruby = "jruby: {suffixes: [.rb], programs: [jruby], run: 'jruby {main}'}"
    assert set(rules_from(languages=jruby).languages) ^ set(RULES.languages) == {"ruby", "jruby"}


def test_pypy_has_the_suffixes_that_the_contest_gives_python():
    rules = rules_from(languages="{pypy: {}, python: {suffixes: [.py, .py3]}}")
    assert rules.languages["pypy"].suffixes == (".py", ".py3")
