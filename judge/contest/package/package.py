"""What a `Problem` keeps of the package that it was read from."""

from collections.abc import Mapping
from dataclasses import dataclass

from judge.contest.package.data import Folder
from judge.contest.package.files import PackageFiles
from judge.contest.package.metadata import Metadata
from judge.files.blob import Blob


@dataclass(frozen=True, kw_only=True)
class Package:
    files: PackageFiles
    metadata: Metadata
    data: Folder  # with the test cases of one part
    ranges: Mapping[str, tuple[float, float]]  # of the scores of a legacy package's groups
    # Together, by their names, the files that decide a verdict. Fingerprints are taken of them, so
    # which they are may never change.
    common_files: Mapping[str, Blob]
    data_files: Mapping[str, Blob]
    needs_time_limit: bool  # nobody has stated one, so that in the settings is only a default
    states_wall_limit: bool
