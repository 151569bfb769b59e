"""What a dishonest organiser would do to a published site."""

import json
import zipfile


def swap(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def repack(site):
    (site / "evidence.zip").unlink()
    paths = [path for path in site.rglob("*") if path.is_file() and path.name[0] != "."]
    with zipfile.ZipFile(site / "evidence.zip", "w") as archive:
        for path in paths:
            archive.write(path, path.relative_to(site))
