"""Each entrant's source as it was built, laid out for tools that look for copied work."""

from judge.files.tree import Digest
from judge.languages.language import language_of
from judge.publishing.stored import Judged
from judge.report.slug import slug

SOURCES_FOLDER = "sources"

_HEADERS = (".h", ".hpp", ".hh")


def source_files(judged: Judged) -> dict[str, bytes]:
    """JPlag takes a folder for each entrant. Dolos takes one file, so there they are joined."""
    files: dict[str, bytes] = {}
    for problem in judged.contest.in_play:
        for entry in (row.entry for row in judged.results.standings):
            digest = entry.sources.get(problem.id) or (None if problem.id else entry.source)
            if digest is None or (tree := judged.store.cache.tree_if_kept(Digest(digest))) is None:
                continue
            titles = (entry.language or "").split(", ")
            known = [each for each in problem.rules.known.values() if each.title in titles]
            suffixes = {p: match[1] for p in tree.files if (match := language_of(p, known))}
            code = {
                path: file.content
                for path, file in sorted(tree.files.items())
                if path in suffixes or path.endswith(_HEADERS)
            }
            place = problem.within(slug(entry.name))
            files |= {f"{SOURCES_FOLDER}/jplag/{place}/{path}": each for path, each in code.items()}
            if suffixes:
                largest = max(suffixes, key=lambda path: len(code[path]))
                joined = b"\n".join(code.values())
                files[f"{SOURCES_FOLDER}/dolos/{place}{suffixes[largest]}"] = joined
    return files
