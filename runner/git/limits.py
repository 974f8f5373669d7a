"""How large a repository and a change may be."""

from collections.abc import Mapping

from runner.git.command import text
from runner.model.errors import AivpError

REPOSITORY_FILES = 500_000
FOLDER_ENTRIES = 2_000_000  # ignored files included
CHANGE_FILES = 20_000
CHANGE_BYTES = 100_000_000
LFS_READ_BYTES = 1_000_000  # outside a diff; a prompt may look into hundreds of files


def check_repository(files: int) -> None:
    if files > REPOSITORY_FILES:
        raise AivpError(f"The repository has {files:,} files, and AIVP's limit is {REPOSITORY_FILES:,}.")


def check_change(sizes: Mapping[bytes, int]) -> None:
    """`sizes` holds the new size of each changed file."""
    remedy = "If these are generated files, ignore them in .gitignore; otherwise split the work."
    if len(sizes) > CHANGE_FILES:
        typical = text(sorted(sizes)[len(sizes) // 2])
        raise AivpError(
            f"The change has {len(sizes):,} files, such as {typical}, and the limit is {CHANGE_FILES:,}. {remedy}"
        )
    if (total := sum(sizes.values())) > CHANGE_BYTES:
        largest = text(max(sizes, key=sizes.__getitem__))
        raise AivpError(
            f"The changed files hold {total / 1e6:,.0f} MB, the largest being {largest}, "
            f"and the limit is {CHANGE_BYTES / 1e6:,.0f} MB. {remedy}"
        )
