"""What a file is for, judged by its content."""

from typing import Literal

from selshift.formats import nexus
from selshift.formats.alignments import sequence_format
from selshift.formats.files import FilePath, about, read_file
from selshift.formats.tables import read_tables
from selshift.formats.trees import TreeFile
from selshift.runtime.errors import SelShiftError

Role = Literal["alignment", "tree", "traits", "cds"]


def roles_of(path: FilePath) -> tuple[Role, ...]:
    """One role, or `alignment` and `tree` together. Sequences are not parsed, so never `cds`."""
    file = read_file(path)
    roles: list[Role] = []
    with about(file.name):
        if sequence_format(file.text):
            roles.append("alignment")
        if len(TreeFile(file.text)):
            roles.append("tree")
        if roles:
            return tuple(roles)
        if not nexus.HEADER.match(file.text):
            for table in read_tables(file).values():
                if len(table) > 1:
                    return ("traits",)
        raise SelShiftError("This is not an alignment, a tree or a table of traits.")
