"""What DOMjudge adds to the format: two files of settings, and tags in the submissions."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge.contest.findings import Findings
from judge.contest.package.files import INI_FILE, METADATA_FILE, PackageFiles
from judge.errors import Fault, InputError, InvalidValueError, did_you_mean
from judge.files.printable import printable
from judge.files.text import decode_text
from judge.files.yaml import MAX_BYTES

TIME_LIMIT_FILE = ".timelimit"

# Those after the first four are a contest's affair, which contest.yaml settles.
_KEYS = (
    *("name", "timelimit", "special_run", "special_compare"),
    *("points", "allow_submit", "allow_judge", "color", "short-name", "externalid", "probid"),
)
_STATEMENT = re.compile(
    r"""[ \t]*+(?:\[[^\]\n]*+\]|(?P<key>[\w.-]++)[ \t]*+=[ \t]*+"""
    r"""(?P<value>"(?:\\.|[^"\\])*+"|'[^']*+'|[^;\n]*+))?[ \t]*+(?:[;#][^\n]*+)?(?:\n|\Z)"""
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_TAG = re.compile(rb"@EXPECTED_(RESULTS|SCORE)@:[ \t]++([\w, \t.+-]{0,200})", re.IGNORECASE)
_CODES = {  # the format has fewer verdicts
    **dict.fromkeys(("correct", "accepted"), "AC"),
    **dict.fromkeys(("wrong-answer", "no-output", "output-limit", "presentation-error"), "WA"),
    **dict.fromkeys(("timelimit", "time-limit-exceeded"), "TLE"),
    **dict.fromkeys(("run-error", "run-time-error", "memory-limit"), "RTE"),
    "compiler-error": "CE",
}


class IniSetting(NamedTuple):
    value: str
    place: Path
    line: int

    def fault(self, problem: str, remedy: str) -> Fault:
        return Fault(self.place, self.line, printable(problem), remedy)


class Tags(NamedTuple):
    verdicts: tuple[str, ...] = ()  # any of which the submission as a whole may get
    score: float | None = None


def sign_of_domjudge(files: PackageFiles, *, is_scoring: bool) -> str | None:
    """What shows that the package was made for it. No other judge reads a score from a tag."""
    for name in filter(files.has, (INI_FILE, TIME_LIMIT_FILE)):
        return name
    with suppress(InputError):
        for name in files.beneath("submissions/accepted") if is_scoring else ():
            source = files.blob(f"submissions/accepted/{name}").start(MAX_BYTES)
            if any(kind == "SCORE" and _NUMBER.fullmatch(said) for kind, said in _tags(source)):
                return "submissions with @EXPECTED_SCORE@"
    return None


def verdict_named(word: str) -> str | None:
    """A tag and a folder of submissions name one alike."""
    return _CODES.get(word.strip().lower().replace("_", "-"))


def tags_in(sources: Iterable[bytes]) -> Tags:
    """Of one submission. Raises InvalidValueError if they expect nothing that can be checked."""
    said = [tag for source in sources for tag in _tags(source)]
    scores = [text for kind, text in said if kind == "SCORE" and _NUMBER.fullmatch(text)]
    lists = [text for kind, text in said if kind != "SCORE" or not _NUMBER.fullmatch(text)]
    if scores[1:] or lists[1:]:
        raise InvalidValueError("it has two tags for the same thing", "keep one")
    verdicts = []
    for word in lists[0].split(",") if lists else ():
        if (verdict := verdict_named(word)) is None:
            remedy = "use one such as CORRECT, WRONG-ANSWER or TIMELIMIT"
            raise InvalidValueError(
                f"its tag expects '{word.strip()}', which is no verdict", remedy
            )
        verdicts.append(verdict)
    return Tags(tuple(dict.fromkeys(verdicts)), float(scores[0]) if scores else None)


def _tags(source: bytes) -> list[tuple[str, str]]:
    return [(kind.decode().upper(), said.decode().strip()) for kind, said in _TAG.findall(source)]


def _text(files: PackageFiles, name: str) -> str:
    return decode_text(files.blob(name, max_bytes=MAX_BYTES).read(), name=files.place(name))


def read_ini(files: PackageFiles, findings: Findings) -> dict[str, IniSetting]:
    """As PHP reads it, which configparser does not: in no section, and often in quotes."""
    text = _text(files, INI_FILE) if files.has(INI_FILE) else ""
    settings, position, line = {}, 0, 1
    while position < len(text):
        if (found := _STATEMENT.match(text, position)) is None:
            problem, remedy = "this line is no setting", "write it as 'timelimit = 2'"
            raise InputError(Fault(files.place(INI_FILE), line, problem, remedy))
        if found["key"]:
            value = found["value"].strip()
            if value[1:] and value[0] == value[-1] in "'\"":
                value = value[1:-1].replace('\\"', '"').strip()
            settings[found["key"]] = IniSetting(value, files.place(INI_FILE), line)
        position, line = found.end(), line + found[0].count("\n")
    for key in (each for each in settings if each not in _KEYS):
        problem = f"DOMjudge has no key '{key[:60]}', so it is not read"
        remedy = did_you_mean(key, _KEYS, f"remove it, or move it to {METADATA_FILE}")
        findings.warnings.append(str(settings[key].fault(problem, remedy)))
    return {key: each for key, each in settings.items() if each.value}


def read_time_limit(
    files: PackageFiles, in_yaml: float | None, in_ini: IniSetting | None, findings: Findings
) -> float | None:
    """problem.yaml goes before the INI file. DOMjudge refuses a .timelimit that differs."""
    seconds, source = in_yaml, METADATA_FILE
    if in_ini:
        if seconds is None:
            seconds, source = _seconds(in_ini), INI_FILE
        elif _seconds(in_ini) != seconds:
            problem = f"timelimit gives way to the {seconds:g} s of {METADATA_FILE}"
            findings.warnings.append(str(in_ini.fault(problem, "keep one")))
    if not files.has(TIME_LIMIT_FILE):
        return seconds
    alone = IniSetting(_text(files, TIME_LIMIT_FILE).strip(), files.place(TIME_LIMIT_FILE), 1)
    if seconds not in (None, own := _seconds(alone)):
        problem = f"the time limit is {own:g} s here, and {seconds:g} s in {source}"
        raise InputError(alone.fault(problem, "keep one"))
    return own


def _seconds(setting: IniSetting) -> float:
    if _NUMBER.fullmatch(setting.value) and 0.001 <= float(setting.value) <= 3600:
        return float(setting.value)
    problem = f"'{setting.value[:40]}' is no time limit"
    remedy = "give the seconds, from 0.001 to 3600, as a number such as 2.5"
    raise InputError(setting.fault(problem, remedy))
