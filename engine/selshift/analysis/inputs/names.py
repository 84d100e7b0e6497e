"""The one rule by which names in different files are matched."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from selshift.data.notice import Notice, counted, listed
from selshift.runtime.errors import SelShiftError

Pairs = Mapping[str, str | None]
Role = Literal["alignment", "traits", "cds", "untrimmed"]

_WORD = re.compile(r"[^\W_]+")
_DESCRIPTION = re.compile(r"\s+|[|@]|/(?=\d+-\d+$)")
_FIELD = re.compile(r"[|@\[\]]| OS=| OX=")
_MOST_WORDS, _SPARE_PUNCTUATION = 12, 8
_PHYLIP_CUT, _OTHER_CUTS = 10, 30  # Other programs cut names at 30 to 100 characters.
_MOST_COMPARISONS = 20_000_000
_PLACES = {
    "alignment": ("the alignment", "the tree"),
    "traits": ("the trait table", "the tree"),
    "cds": ("the coding sequences", "the protein alignment"),
    "untrimmed": ("the untrimmed alignment", "the analysed one"),
}


@dataclass(frozen=True)
class NameMatch:
    """How a file's names were paired with the tree's tips, or for `cds` with the proteins.

    Attributes:
        matched: For each tip that was matched, the file's name for it.
        near_misses: Unmatched names, each with an unmatched tip that it may mean.
    """

    role: Role
    matched: Mapping[str, str]
    unmatched_names: tuple[str, ...]
    unmatched_tips: tuple[str, ...]
    near_misses: tuple[tuple[str, str], ...]

    def notices(self) -> list[Notice]:
        adjusted = [f"{name!r} to {tip}" for tip, name in self.matched.items() if name != tip]
        if not adjusted:
            return []
        here, there = _PLACES[self.role]
        text = f"Matched {counted(len(adjusted), 'name')} in {here} to another spelling in {there}"
        return [Notice("matched", f"{text}: {listed(adjusted, 3)}.")]


class NameMismatch(SelShiftError):
    """Names that only the user can pair. Load again with `pairs` or `drop_unmatched`."""

    def __init__(self, message: str, match: NameMatch | None = None) -> None:
        super().__init__(message)
        self.match = match


@dataclass(frozen=True)
class NameRule:
    """The rule, with the user's decisions.

    Attributes:
        pairs: For a name in any file, the tip that it means, or None to leave it out.
        drop_unmatched: Whether near misses are taken to be different organisms.
    """

    pairs: Pairs = field(default_factory=dict)
    drop_unmatched: bool = False

    def match(
        self, role: Role, names: Sequence[str], tips: Sequence[str], needed: Iterable[str] = ()
    ) -> NameMatch:
        """Pair names with tips, or refuse. If some tips are `needed`, only they can be missed."""
        matched, rivals, settled = self.paired(names, tips, shared=role == "traits")
        used = set(matched.values())
        spare_names = tuple(name for name in names if name not in used)
        spare_tips = tuple(tip for tip in tips if tip not in matched)
        wanted = set(needed or tips)
        near = [(name, tip) for name, tip in rivals if tip in wanted]
        ambiguous = bool(near)
        if not ambiguous:
            open_names = [name for name in spare_names if name not in settled]
            near = _near_misses(open_names, [tip for tip in spare_tips if tip in wanted])
        match = NameMatch(role, matched, spare_names, spare_tips, tuple(near))
        here, there = _PLACES[role]
        if near and not self.drop_unmatched:
            problem = "match in more than one way" if ambiguous else "nearly match"
            cases = listed((f"{name!r} in {here} and {tip!r} in {there}" for name, tip in near), 4)
            raise NameMismatch(
                f"Some names {problem}: {cases}. Correct the spelling, pair the names "
                "(--pair NAME=TIP), or leave them out (--drop-unmatched).",
                match,
            )
        if len(matched) < min(3, len(tips)) and role != "traits":
            raise NameMismatch(
                f"{here.capitalize()} and {there} share {counted(len(matched), 'name')}, which is "
                f"too few. The first has {listed(spare_names or names, 3)}; the second has "
                f"{listed(spare_tips, 3)}.",
                match,
            )
        return match

    def paired(
        self, names: Sequence[str], tips: Sequence[str], shared: bool
    ) -> tuple[dict[str, str], list[tuple[str, str]], set[str]]:
        """Each tip's name, the pairs that rival each other, and the names that the user settled.

        If names are `shared`, several tips may take one, as a species' genes take its trait.
        """
        matched, settled = self._chosen(names, tips)
        present = set(names) - settled
        matched |= {tip: tip for tip in tips if tip in present and tip not in matched}
        rivals: list[tuple[str, str]] = []
        for find in _by_spelling, _by_description, _by_cut, _by_first_words:
            doubtful = {tip for _, tip in rivals}
            spare_tips = {tip for tip in tips if tip not in matched} - doubtful
            spare_names = present - set(() if shared else matched.values())
            if not (spare_tips and spare_names):
                break
            # Only a habit of the whole file shows that what follows an underscore is no name.
            if find is _by_first_words and 2 * len(matched) >= min(len(names), len(tips)):
                break
            found = [(n, t) for n, t in find(names, tips) if n in spare_names and t in spare_tips]
            found = list(dict.fromkeys(found))
            names_of, tips_of = _grouped((t, n) for n, t in found), _grouped(found)
            for name, tip in found:
                if len(names_of[tip]) == 1 and (shared or len(tips_of[name]) == 1):
                    matched[tip] = name
                else:
                    rivals.append((name, tip))
        return matched, rivals, settled

    def check_targets(self, known: Sequence[str]) -> None:
        """Refuse a pair that points at nothing. An absent name may be in another gene."""
        targets = [target for target in self.pairs.values() if target]
        matched, rivals, _ = NameRule().paired(known, targets, shared=True)
        found = {*matched, *(target for _, target in rivals)}
        for name, target in self.pairs.items():
            if target and target not in found:
                raise SelShiftError(f"The pair {name}={target} names no tip of the tree.")

    def _chosen(self, names: Sequence[str], tips: Sequence[str]) -> tuple[dict[str, str], set[str]]:
        if not self.pairs:
            return {}, set()
        plain = NameRule()
        name_for = plain.paired(names, list(self.pairs), shared=False)[0]
        tip_for = plain.paired(tips, [tip for tip in self.pairs.values() if tip], shared=True)[0]
        matched: dict[str, str] = {}
        settled = set()
        for typed, name in name_for.items():
            target = self.pairs[typed]
            if target in tip_for and matched.setdefault(tip_for[target], name) != name:
                raise SelShiftError(f"More than one name is paired with {target}.")
            if not target or target in tip_for:
                settled.add(name)
        return matched, settled


def name_key(name: str) -> str:
    """A name without its case, and with one underscore for any blanks or punctuation."""
    return "_".join(_WORD.findall(unicodedata.normalize("NFKC", name).casefold())) or name


def without_descriptions(headers: Sequence[str]) -> Sequence[str]:
    """The first words, if each is a distinct identifier and not a genus; otherwise the headers."""
    words = [header.split()[0] for header in headers]
    cut = [word for word, header in zip(words, headers, strict=True) if word != header]
    return words if len(set(words)) == len(words) and not any(map(str.isalpha, cut)) else headers


def closest_name(name: str, names: Sequence[str]) -> str:
    from rapidfuzz import fuzz, process

    return process.extract(name, names, scorer=fuzz.ratio, processor=name_key, limit=1)[0][0]


Found = Iterator[tuple[str, str]]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _by_form(names: Sequence[str], tips: Sequence[str], forms: Callable[[str], list[str]]) -> Found:
    """Each name with the tips that are the first of its forms to be any tip."""
    tips_of = _grouped((name_key(tip), tip) for tip in tips)
    longest = max(map(len, tips), default=0) + _SPARE_PUNCTUATION
    for name in names:
        for form in forms(name):
            if len(form) <= longest and (found := tips_of.get(name_key(form))):
                yield from ((name, tip) for tip in found)
                break


def _either_way(
    names: Sequence[str], tips: Sequence[str], forms: Callable[..., list[str]]
) -> Found:
    if any(map(forms, names)):
        yield from _by_form(names, tips, forms)
    if any(map(forms, tips)):
        yield from ((name, tip) for tip, name in _by_form(tips, names, forms))


def _by_spelling(names: Sequence[str], tips: Sequence[str]) -> Found:
    return _by_form(names, tips, lambda name: [name])


def _by_description(names: Sequence[str], tips: Sequence[str]) -> Found:
    return _either_way(names, tips, _without_description)


def _by_first_words(names: Sequence[str], tips: Sequence[str]) -> Found:
    return _either_way(names, tips, _first_words)


def _by_cut(names: Sequence[str], tips: Sequence[str]) -> Found:
    """Where one file's names stop at a width, those that fill it may have been cut."""
    for short, long in (names, tips), (tips, names):
        width = max(map(len, short))
        if width == _PHYLIP_CUT or (
            width >= _OTHER_CUTS and sum(len(s) == width for s in short) > 1
        ):
            # A cut may fall on a blank, which is then trimmed.
            cut = _grouped((name_key(s), s) for s in short if len(s) >= width - 1)
            for whole in (whole for whole in long if len(whole) > width):
                for part in cut.get(name_key(whole[:width]), ()):
                    yield (part, whole) if short is names else (whole, part)


def _without_description(name: str) -> list[str]:
    """A header's beginnings, longest first, and then its fields."""
    if not _DESCRIPTION.search(name) and "[" not in name:
        return []
    ends = [gap.start() for gap in _DESCRIPTION.finditer(name[:300])][:_MOST_WORDS]
    fields = _FIELD.split(name, _MOST_WORDS)[1:]
    fields += [part.split()[0] for part in fields if part.strip()]
    parts = [name[:end] for end in reversed(ends)] + fields
    return [part for part in parts if part]


def _first_words(name: str) -> list[str]:
    words = name_key(name).split("_", _MOST_WORDS)
    return ["_".join(words[:count]) for count in range(len(words) - 1, 0, -1)]


def _near_misses(names: Sequence[str], tips: Sequence[str]) -> list[tuple[str, str]]:
    """Names that are a slip of the keys from a tip, or that differ from it by whole words."""
    if not (names and tips):
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = dict(_by_first_words(names, tips))
    tip_forms = {form: tip for tip in tips for form in _likely_forms(tip)}
    whole = {name_key(tip): tip for tip in tips}
    choices = list(tip_forms), list(whole)
    for name in names[: _MOST_COMPARISONS // len(tip_forms) + 1]:
        for index, form in enumerate(_likely_forms(name)):
            slips = min(len(form) // 4, 2 if len(form) < 16 else 3)
            # Two headers may share a word, such as the genus, so one side is always whole.
            options = choices[index > 0]
            best = process.extractOne(form, options, scorer=OSA.distance, score_cutoff=slips)
            if best and 4 * best[1] <= len(best[0]) + 1:
                near.setdefault(name, (whole if index else tip_forms)[best[0]])
    return list(near.items())


def _likely_forms(name: str) -> list[str]:
    return [name_key(form) for form in (name, *_without_description(name)[-6:])]
