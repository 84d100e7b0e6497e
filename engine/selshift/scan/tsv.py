"""Tables of millions of rows as `report.delimited` would write them, at Arrow's speed."""

import pyarrow as pa
import pyarrow.compute as pc

from selshift.report.delimited import delimited
from selshift.report.table import MISSING

_PLAIN = r"^[A-Za-z0-9][A-Za-z0-9_.,/-]*$"


def tsv_bytes(table: pa.Table) -> bytes:
    return delimited(table.column_names, []).encode() + tsv_lines(table)


def tsv_lines(table: pa.Table) -> bytes:
    """The rows, without the header."""
    if not table.num_rows:
        return b""
    cells = [_cells(column.combine_chunks()) for column in table.columns]
    lines = pc.binary_join_element_wise(
        *cells, "\t", null_handling="replace", null_replacement=MISSING
    )
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")
    return whole[0].as_buffer().to_pybytes() + b"\n"


def _cells(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string())
    coded = column.dictionary_encode()
    odd = pc.invert(pc.match_substring_regex(coded.dictionary, _PLAIN))
    written = [delimited([text], [])[:-1] for text in coded.dictionary.filter(odd).to_pylist()]
    guarded = pc.replace_with_mask(coded.dictionary, odd, pa.array(written, pa.string()))
    return guarded.take(coded.indices)
