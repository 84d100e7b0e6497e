"""One Newick tree, with the marks and support values that programs hang on its nodes."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from selshift.data.tree import Tree
from selshift.formats.files import MAX_SEQUENCES, check_count, excerpt
from selshift.runtime.errors import SelShiftError

# Every repeat is possessive, so that no input makes a pattern backtrack.
COMMENT = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
QUOTED = r"""'(?:[^'\n]++|'')*+'|"[^"\n]*+"|‘[^‘’\n]*+’|“[^“”\n]*+”"""

_NODE = re.compile(
    rf"((?:\s++|{COMMENT})*+)({QUOTED})?+([^(),;\[]*+)((?:[^(),;\[]++|{COMMENT})*+)(.|\Z)"
)
_COMMENTS = re.compile(f"({COMMENT})")
_MARK = re.compile(r"""['"]?+(?:([#$]) ?+(\d[\d.]*+(?:e-?\d+)?+)(?![\w-])|\{([^{}]*+)\})['"]?+""")
_HAS_MARK = re.compile(r"[#${]").search
_TAG = re.compile(r"""[&:,]\s*+(?i:(condition|trait))=("[^"]*+"|[^:,\]]*+)""")
_TAG_NAME = re.compile(r":ConditionName=([^:\]]*+)")
_TRAIT_TAG = re.compile(r":Trait(Name|Scale)=([^:\]]*+)")
_SUPPORT = re.compile(
    r"""(?:^\[(?=[\d.]++\]$)|[&:,](?:B|label|posterior|prob)="?)(\d[\d./eE+-]*+)"""
)


@dataclass
class Marks:
    """What a file says of its branches' conditions, by node.

    Attributes:
        tags: From `Condition=` or `Trait=` in a comment.
        branches: From `#1` or `{Foreground}`.
        clades: From `$1`.
        names: For a tag's value, the name that SelShift wrote beside it.
        trait: The `Name` and `Scale` that SelShift wrote for a continuous trait.
    """

    tags: dict[int, str] = field(default_factory=dict)
    branches: dict[int, str] = field(default_factory=dict)
    clades: dict[int, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    trait: dict[str, str] = field(default_factory=dict)


def unquoted(word: str) -> str:
    return word[1:-1].replace("''", "'") if word[0] == "'" else word[1:-1]


def parse_newick(text: str) -> tuple[Tree, Marks]:
    """Parse one tree. Blanks inside a name are kept, and a missing length is NaN."""
    tree, marks = _parse(text, names_hold_marks=True)
    if marks.branches or marks.clades:
        # 'Isolate #3' and 1234_5#67 are names. Marks count from one, and leave tips distinct.
        words = [*marks.branches.values(), *marks.clades.values()]
        numbers = {word.lstrip("0") for word in words if word.isdecimal()} - {""}
        counted = numbers == set(map(str, range(1, len(numbers) + 1))) and len(numbers) < 10
        distinct = len(set(tree.tip_names) - {""}) == tree.num_tips
        if marks.tags or not counted or not distinct:
            return _parse(text, names_hold_marks=False)
    return tree, marks


def _parse(text: str, names_hold_marks: bool) -> tuple[Tree, Marks]:
    nodes = _Nodes(text, names_hold_marks)
    parents, labels, lengths = nodes.parents, nodes.labels, nodes.lengths
    node, closed = 0, False
    for match in _NODE.finditer(text):
        _, quoted, plain, rest, delimiter = match.groups()
        if delimiter == "(":
            if closed or quoted or plain or rest:
                raise _fault(match, "has no comma or semicolon before an opening bracket")
            parent = node
        elif delimiter == "[":
            raise _fault(match, "is cut short, or has a comment that is never closed")
        else:
            nodes.describe(node, closed, match)
            parent = parents[node]
            if delimiter in ";":
                break
            if parent < 0:
                raise _fault(match, "has more closing brackets than opening ones")
        closed = delimiter == ")"
        if closed:
            node = parent
            continue
        node = len(parents)
        if node > 2 * MAX_SEQUENCES:
            check_count(node, "tips")
        parents.append(parent)
        labels.append("")
        lengths.append(math.nan)
    if node != 0:
        raise SelShiftError(
            "The tree ends before its brackets are closed. The file may have been cut short."
        )
    return Tree(np.array(parents), np.array(lengths), tuple(labels)), nodes.marks


class _Nodes:
    """The nodes read so far, in preorder."""

    def __init__(self, text: str, names_hold_marks: bool) -> None:
        self.parents, self.labels, self.lengths = [-1], [""], [math.nan]
        self.marks = Marks()
        self._marked = bool(_HAS_MARK(text))
        self._names_hold_marks = names_hold_marks
        self._comments: dict[str, tuple[str, str | None, str]] = {}

    def describe(self, node: int, inner: bool, match: re.Match[str]) -> None:
        """Take a node's label, length and marks from the text that follows it."""
        before, quoted, plain, rest, _ = match.groups()
        support = ""
        if "[" in before:
            rest = before + plain + rest
            plain = ""
        if rest:
            outside, tag, support = self._comments.get(rest) or self._read_comments(rest)
            plain += outside
            if tag is not None:
                self.marks.tags[node] = tag
        if "\n" in plain:
            plain = plain.replace("\n", "")
        if self._marked and _HAS_MARK(plain):
            plain = self._without_marks(node, plain, glued=inner or self._names_hold_marks)
        label, _, length = plain.partition(":")
        if quoted:
            name = unquoted(quoted)
            if self._marked and (inner or (self._names_hold_marks and _only_ends_in_marks(name))):
                stripped = self._without_marks(node, name, glued=True)
                # What only looks like codeml's ω is part of a quoted name.
                if inner or node in self.marks.branches or node in self.marks.clades:
                    name = stripped
            label = name + label
        label = label.strip()
        if not (label or inner or quoted or match[5] in ";"):
            raise _fault(match, "has a tip without a name")
        self.labels[node] = label or support * inner
        if length and not length.isspace():
            try:
                self.lengths[node] = float(length)
            except ValueError:
                problem = f"has {excerpt(length)} where a branch length should be"
                raise _fault(match, problem) from None

    def _read_comments(self, text: str) -> tuple[str, str | None, str]:
        parts = _COMMENTS.split(text)
        comments = "".join(parts[1::2])
        tags = {key.lower(): value.strip('" ') for key, value in _TAG.findall(comments)}
        tag = tags.get("condition", tags.get("trait"))
        if tag and (name := _TAG_NAME.search(comments)):
            self.marks.names[tag] = name[1]
        self.marks.trait.update(_TRAIT_TAG.findall(comments))
        support = _SUPPORT.search(comments)
        found = self._comments[text] = "".join(parts[::2]), tag, _rounded(support)
        return found

    def _without_marks(self, node: int, text: str, glued: bool) -> str:
        """Take the marks out of a text. Unless `glued`, a number must follow a blank or length."""

        name_end = len(text.partition(":")[0])

        def take(mark: re.Match[str]) -> str:
            sign, number, name = mark.groups()
            in_name = mark.start() < name_end and text[mark.start() - 1 : mark.start()].strip()
            if sign and in_name and not glued:
                return mark[0]
            if not sign:
                self.marks.branches[node] = name.strip()
            elif number.isdigit():  # codeml also writes each branch's ω after a #.
                (self.marks.branches if sign == "#" else self.marks.clades)[node] = number
            return ""

        return _MARK.sub(take, text)


def _only_ends_in_marks(name: str) -> bool:
    """What looks like a mark in the middle of a quoted name is part of it, and so is `{}`."""
    first = _MARK.search(name)
    return bool(first and first[3] != "" and not _MARK.sub("", name[first.start() :]).strip())


def _rounded(support: re.Match[str] | None) -> str:
    try:
        return f"{float(support[1]):.4g}" if support else ""
    except ValueError:
        return support[1] if support else ""


def _fault(match: re.Match[str], problem: str) -> SelShiftError:
    near = match.string[max(0, match.end() - 40) : match.end()]
    return SelShiftError(f"The tree {problem}, at character {match.end():,}: {excerpt(near)}.")
