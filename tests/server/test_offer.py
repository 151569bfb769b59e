"""Entrants are offered only the languages that the host can build."""

import io
import re
import zipfile

from judge.contest.load import load_contest
from judge.organising.rules import terms_text
from tests.entries.support import script
from tests.server.serving import OPEN, Server, arena_at


def test_a_language_is_offered_once_its_tools_work(tmp_path, host):
    tool, arena = tmp_path / "tools/bin/perl", arena_at(tmp_path / "contest")
    script(tool, "exit 1")
    arena.configure(
        f"{OPEN}\nentries: {{languages: [shell, perl, go]}}\nlanguages:\n"
        f"  go: {{programs: [no-such-go]}}\n  perl: {{programs: [{tool}]}}"
    )
    with Server(arena) as server:
        entrant, organiser = server.invite("first-entrant").signed_in(), server.organiser()

        def offered():
            kit = zipfile.ZipFile(io.BytesIO(entrant.get("kit.zip").content))
            in_kit = re.findall(r"^### (\w+): \.", kit.read("kit/RULES.md").decode(), re.M)
            in_form = re.findall(r'<option value="\.\w+">(\w+)', entrant.get("").text)
            assert re.findall(r">(\w+): \.\w+", entrant.get("task").text) == in_kit
            assert sorted(in_kit) == in_form
            return in_form, kit.read("kit/fingerprint.txt")

        languages, fingerprint = offered()
        assert languages == ["Shell"]
        queue = organiser.get("queue").text
        assert re.findall(r"Not offered</dt><dd>cannot judge (\w+)", queue) == ["Perl", "Go"]
        assert "Try again" in queue
        assert entrant.judged({"a.go": "package main"})["passed"] is None  # not held against them

        script(tool, 'exec perl "$@"')
        organiser.fill("queue")
        assert offered() == (["Perl", "Shell"], fingerprint)


def test_rules_list_what_is_installed_or_named(tmp_path, monkeypatch):
    arena = arena_at(tmp_path / "contest", "languages: {haskell: {flags: -O1}}")
    monkeypatch.setenv("PATH", str(script(tmp_path / "bin/ruby", "").parent))
    text = terms_text(load_contest(arena.folder / "puzzles", part="sample"))
    assert re.findall(r"^### (\S+): \.", text, re.M) == ["Python", "Ruby", "Haskell"]
