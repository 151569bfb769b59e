"""Who a sandboxed program is."""

import os
from pathlib import Path

NOBODY = 65534


def stand_in() -> int | None:
    """The user and group that root runs programs as. Anyone else has only their own."""
    if os.geteuid() != 0:
        return None
    try:
        exists = all(any(NOBODY in ids for ids in _own_ids(kind)) for kind in ("uid", "gid"))
    except FileNotFoundError:  # a kernel without user namespaces has every id
        exists = True
    return NOBODY if exists else None


def map_ids(pid: int, user: int | None) -> None:
    """Give the launcher's new user namespace its ids."""
    process = Path("/proc", str(pid))
    if user is None:
        (process / "setgroups").write_text("deny")
        (process / "uid_map").write_text(f"{NOBODY} {os.geteuid()} 1")
        (process / "gid_map").write_text(f"{NOBODY} {os.getegid()} 1")
        return
    # All of ours, so that the launcher can reach a toolchain in anybody's home.
    for kind in ("uid", "gid"):
        lines = [f"{ids.start} {ids.start} {len(ids)}" for ids in _own_ids(kind)]
        (process / f"{kind}_map").write_text("\n".join(lines))


def hand_over(folder: Path, user: int) -> None:
    """Let `user` write in `folder`."""
    if folder.stat().st_uid == user:  # by an earlier step of the same build
        return
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            os.chown(Path(parent, name), user, user, follow_symlinks=False)
    os.chown(folder, user, user)


def _own_ids(kind: str) -> list[range]:
    rows = map(str.split, Path(f"/proc/self/{kind}_map").read_text().splitlines())
    return [range(int(first), int(first) + int(count)) for first, _, count in rows]
