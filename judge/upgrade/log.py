"""Receipts of format 1, and what only an earlier server's database knew of its submissions."""

import json
import sqlite3
from pathlib import Path
from typing import Any

RECEIPT_FORMAT = 2


def upgrade_receipt(receipt: dict[str, Any], path: Path) -> None:
    """In place. Then a copy of what counted lay among the entries, and to remove it withdrew it."""
    if receipt.get("format", 1) < 2:
        receipt["format"], receipt["name"] = RECEIPT_FORMAT, path.parent.parent.name
        receipt["excused"] = receipt["late"]
        receipt["copy"] = receipt.get("placed", receipt["sha256"])


def upgrade_trials(sqlite: sqlite3.Connection, folder: Path) -> None:
    """Their receipts were in the database alone. Each step can be taken twice."""
    for name, is_trial, number, receipt in _earlier(sqlite).values():
        record = folder / name / str(number)
        if is_trial and record.is_dir() and not (record / "receipt.json").exists():
            (record / "sent").mkdir(exist_ok=True)
            for path in (each for each in list(record.iterdir()) if each.name != "sent"):
                path.rename(record / "sent" / path.name)
            keys = json.loads(receipt) | {"format": RECEIPT_FORMAT, "name": name}
            (record / "receipt.json").write_text(json.dumps(keys))


def earlier_ids(sqlite: sqlite3.Connection) -> dict[str, tuple[str, bool, int]]:
    """Whose each was, whether it was a trial, and its number. Entrants' links still have them."""
    return {id_: each[:3] for id_, each in _earlier(sqlite).items()}


def _earlier(sqlite: sqlite3.Connection) -> dict[str, tuple[str, bool, int, str]]:
    if not sqlite.execute("SELECT 1 FROM sqlite_master WHERE name = 'earlier'").fetchone():
        return {}
    rows = sqlite.execute("SELECT id, name, is_trial, receipt FROM earlier")
    return {
        id_: (name, bool(is_trial), json.loads(receipt)["number"], receipt)
        for id_, name, is_trial, receipt in rows
    }
