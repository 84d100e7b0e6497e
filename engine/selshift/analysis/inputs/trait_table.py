"""Find the names and the trait in a table, wherever a spreadsheet's owner put them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from selshift.analysis.inputs.names import NameMatch, NameRule, name_key
from selshift.data.notice import Notice, counted, listed
from selshift.data.painting import MAX_CONDITIONS
from selshift.formats.states import are_measurements, as_digit, is_measurement, state_key
from selshift.formats.tables import Table
from selshift.runtime.errors import SelShiftError

_NAME_COLUMNS = 20  # Names are sought in this many columns, from the left.


class TraitColumnNeeded(SelShiftError):
    """A table has several `columns` that could be the trait."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


@dataclass(frozen=True)
class TraitColumn:
    """The trait's heading, and each tip's cell as it was typed."""

    heading: str
    cells: dict[str, str]
    match: NameMatch
    notices: list[Notice]


def trait_column(
    tables: Mapping[str, Table],
    tips: Sequence[str],
    needed: Iterable[str],
    rule: NameRule,
    column: str | None,
) -> TraitColumn:
    sheet, table, name_column, rivals = _names_column(tables, tips, rule)
    names = list(dict.fromkeys(filter(None, (row[name_column] for row in table))))
    match = rule.match("traits", names, tips, needed)
    if not match.matched:
        raise SelShiftError(
            f"No name in the table is a tip of the tree. The table has {listed(names, 3)}; the "
            f"tree has {listed(tips, 3)}."
        )
    notices = match.notices()
    if rivals:
        text = f"Read the sheet {sheet!r}. The tips are also named in {listed(map(repr, rivals))}."
        notices.append(Notice("read", text, warning=True))

    used = set(match.matched.values())
    rows = [row for row in table if row[name_column] in used]
    others = [i for i in range(len(rows[0])) if i != name_column and any(row[i] for row in rows)]
    if not others:
        if any(sum(map(bool, row)) > 1 for row in table):
            raise SelShiftError("The table gives no state for any tip of the tree.")
        notices.append(Notice("read", "The table is a list of names, taken as the foreground."))
        cells = {tip: "1" if tip in match.matched else "0" for tip in tips}
        return TraitColumn("", cells, match, notices)

    header = _header(table[: table.index(rows[0])], rows, others)
    headings = {i: header[i] or f"column {i + 1}" for i in others}
    if column:
        chosen = _chosen(headings, column)
    else:
        measured = [index for index in others if _is_measured([row[index] for row in rows])]
        chosen = _only_trait(headings, rows, measured)
        if unused := [repr(headings[index]) for index in measured if index != chosen]:
            text = (
                f"Took {headings[chosen]!r} for the trait. To test the numbers in "
                f"{listed(unused)} instead, choose that column (--trait-column)."
            )
            notices.append(Notice("painted", text))
    values: dict[str, str] = {}
    for row in rows:
        name, cell = row[name_column], row[chosen]
        earlier = values.setdefault(name, cell)
        old, new = state_key(earlier), state_key(cell)
        if not old:
            values[name] = cell
        elif new and as_digit(new) != as_digit(old):
            raise SelShiftError(f"{name} is in the table twice, as {earlier!r} and as {cell!r}.")
    cells = {tip: values[name] for tip, name in match.matched.items()}
    return TraitColumn(header[chosen], cells, match, notices)


def _names_column(
    tables: Mapping[str, Table], tips: Sequence[str], rule: NameRule
) -> tuple[str, Table, int, list[str]]:
    """The sheet, its rows and the column that name the most tips, and other sheets as good."""
    found = []
    for sheet, ragged in tables.items():
        if not ragged:
            continue
        table = _rectangular(ragged)
        views, most = [table], 0
        if len(table) < min(len(table[0]), _NAME_COLUMNS):  # The names may run across.
            views.append([list(column) for column in zip(*table, strict=True)])
        for view in views:
            for index in range(min(len(view[0]), _NAME_COLUMNS)):
                names = list(dict.fromkeys(filter(None, (row[index] for row in view))))
                if len(names) > most:  # Otherwise the column cannot do better.
                    matched, rivals, _ = rule.paired(names, tips, shared=True)
                    score = len({*matched.values(), *(name for name, _ in rivals)})
                    found.append((score, sheet, view, index))
                    most = max(most, score)
    if not found:
        raise SelShiftError("The table is empty.")
    most, sheet, table, index = max(found, key=lambda candidate: candidate[0])
    others = dict.fromkeys(name for score, name, _, _ in found if score == most and name != sheet)
    return sheet, table, index, list(others)


def _rectangular(table: Table) -> Table:
    # R writes no heading above its row names.
    if len(table) > 2 and {len(row) for row in table[1:]} == {len(table[0]) + 1} != {2}:
        table = [["", *table[0]], *table[1:]]
    usual = Counter(map(len, table)).most_common(1)[0][0]
    width = min(max(map(len, table)), usual + _NAME_COLUMNS)
    return [
        [cell for _, cell in zip_longest(range(width), row[:width], fillvalue="")] for row in table
    ]


def _header(above: Table, rows: Table, columns: Sequence[int]) -> list[str]:
    """Of the rows above the first tip's, the first full one whose cells are not states."""
    states = {i: {state_key(row[i]) for row in rows} - {None} for i in columns}
    headers = [row for row in above if all(state_key(row[i]) not in states[i] for i in columns)]
    return max(headers, key=lambda row: sum(map(bool, row)), default=[""] * len(rows[0]))


def _chosen(headings: Mapping[int, str], column: str) -> int:
    for index, heading in headings.items():
        if name_key(heading) == name_key(column):
            return index
    if column.isdecimal() and len(column) < 9 and int(column) - 1 in headings:
        return int(column) - 1
    raise TraitColumnNeeded(
        f"The table has no column {column!r}. It has {listed(map(repr, headings.values()))}.",
        list(headings.values()),
    )


def _is_measured(cells: list[str]) -> bool:
    """Numbers, but not those of the rows."""
    return are_measurements(cells) and not (
        all(map(str.isdecimal, cells)) and sorted(cells, key=float) == cells
    )


def _only_trait(headings: Mapping[int, str], rows: Table, measured: list[int]) -> int:
    """The one column with a few states that tips share, or else the one that is `measured`."""
    if len(headings) == 1:
        return next(iter(headings))
    traits = []
    for index in headings:
        keys = Counter(filter(None, (state_key(row[index]) for row in rows)))
        few = 2 <= len(keys) <= min(MAX_CONDITIONS, 0.75 * keys.total())
        if few and not any(map(is_measurement, keys)):
            traits.append(index)
    traits = traits or measured
    if len(traits) == 1:
        return traits[0]
    choices = [headings[index] for index in traits or headings]
    raise TraitColumnNeeded(
        f"The table has {counted(len(choices), 'column')} that could be the trait: "
        f"{listed(map(repr, choices))}. Choose one (--trait-column).",
        choices,
    )
