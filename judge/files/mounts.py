"""What kind of file system a path lies on."""

from pathlib import Path

import psutil


def file_system_of(path: Path) -> str:
    """Its type as `mount` names it, such as `ext4` or `nfs4`. Empty if that cannot be told."""
    real = path.resolve()
    try:
        mounts = [m for m in psutil.disk_partitions(all=True) if real.is_relative_to(m.mountpoint)]
    except OSError:
        return ""
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest.fstype if nearest else ""
