"""The format's languages, and what its conventions change in ours."""

import re
from collections.abc import Collection, Mapping

import msgspec

from judge.entries.policy import EntryPolicy, EntryRules, rules_for
from judge.errors import did_you_mean
from judge.files.tree import Tree
from judge.languages.language import LanguageChange, built_in_languages, interpreter_of

# Any other code is the name of our language, or of one that a contest adds.
_OURS = {"python3": ("python", "pypy"), "bash": ("shell",)}
_SUFFIXES = {
    "ada": ".adb .ads",
    "algol68": ".a68",
    "apl": ".apl",
    "bash": ".sh",
    "c": ".c",
    "cobol": ".cob",
    "cpp": ".cc .cpp .cxx .c++ .C",
    "crystal": ".cr",
    "csharp": ".cs",
    "d": ".d",
    "dart": ".dart",
    "elixir": ".ex",
    "erlang": ".erl",
    "forth": ".fth .4th .forth .frt",
    "fortran": ".f90",
    "fsharp": ".fs",
    "gerbil": ".ss",
    "go": ".go",
    "haskell": ".hs",
    "java": ".java",
    "javascript": ".js",
    "julia": ".jl",
    "kotlin": ".kt",
    "lisp": ".lisp .cl",
    "lua": ".lua",
    "modula2": ".mod .def",
    "nim": ".nim",
    "objectivec": ".m",
    "ocaml": ".ml",
    "odin": ".odin",
    "pascal": ".pas",
    "perl": ".pm",
    "php": ".php",
    "prolog": ".pl",
    "python2": ".py2",
    "python3": ".py .py3",
    "racket": ".rkt",
    "ruby": ".rb",
    "rust": ".rs",
    "scala": ".scala",
    "simula": ".sim",
    "smalltalk": ".st",
    "snobol": ".sno",
    "swift": ".swift",
    "typescript": ".ts",
    "viva": ".viva",
    "visualbasic": ".vb",
    "zig": ".zig",
}
_CODES = {suffix: code for code, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_WITHOUT_A_SUFFIX = ("cgmp", "cppgmp", "javaalgs4", "octave", "python3numpy")
_PYTHON_2 = re.compile(rb"#![^\n]*python2")
_PYTHON_3 = re.compile(rb"#![^\n]*(python|pypy)3")
_PRINT_STATEMENT = "Missing parentheses in call to 'print'"  # as CPython and PyPy both put it

IN_PYTHON_2 = "it is in Python 2, to go by its print statement"


def names_for(code: str) -> tuple[str, ...]:
    """Ours for one of the format's codes, the usual one first."""
    return _OURS.get(code, (code,))


def is_a_code(code: str, rules: EntryRules) -> bool:
    """Of a language of the format, whether or not we have it, or else of one of ours."""
    return code in _SUFFIXES or code in _WITHOUT_A_SUFFIX or code in rules.known


def suggest_code(code: str) -> str:
    likely = {"c++": "cpp", "c#": "csharp"}.get(code.lower(), code.lower())
    return did_you_mean(likely, _SUFFIXES, "use a code of the format, such as cpp or python3")


def default_entry_point(program: Tree) -> str | None:
    """Where the format's table decides what our own rules would leave open."""
    if "__main__.py" in program.files:
        return "__main__.py"
    return "Main" if "Main.java" in program.files else None


def codes_in(program: Tree) -> list[str]:
    """The languages that its files are in, as the format tells them."""
    codes: list[str] = []
    for path, file in program.files.items():
        code = _CODES.get(f".{path.rpartition('.')[2]}") if "." in path else None
        if path.endswith(".py") and _PYTHON_2.match(file.content):
            code = "python2"
        elif code == "prolog" and interpreter_of(file.content) == "perl":
            code = "perl"
        codes += [code] if code and code not in codes else []
    return [code for code in codes if not (code == "python3" and "python2" in codes)]


def leaves_python_open(program: Tree) -> bool:
    """The legacy version tells Python 2 from 3 by the #! line alone, which many programs lack."""
    scripts = [file.content for path, file in program.files.items() if path.endswith(".py")]
    return bool(scripts) and not any(map(_PYTHON_3.match, scripts))


def shows_python_2(build_log: str) -> bool:
    return _PRINT_STATEMENT in build_log


def known_among(codes: Collection[str], rules: EntryRules) -> list[str]:
    return [name for code in codes for name in names_for(code) if name in rules.known]


def package_rules(policy: EntryPolicy, changes: Mapping[str, LanguageChange]) -> EntryRules:
    """With `.py3` for Python, unless the contest gives it other suffixes."""
    python = changes.get("python", LanguageChange())
    if python.suffixes is None:
        suffixes = (*built_in_languages()["python"].suffixes, ".py3")
        python = msgspec.structs.replace(python, suffixes=suffixes)
    return rules_for(policy, {**changes, "python": python})
