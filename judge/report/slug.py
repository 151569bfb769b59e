"""File names for entries, whose own names may hold anything."""

import hashlib
import re
import unicodedata


def slug(name: str) -> str:
    """Safe in a URL and on any disk. It depends on no other entry, so links to it keep working."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall(r"[a-z0-9]+", letters))[:60].strip("-")
    if plain == name:
        return name
    return f"{plain or 'entry'}--{hashlib.sha256(name.encode()).hexdigest()[:12]}"
