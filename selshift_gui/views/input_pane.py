"""The input report: what was done to the data."""

from collections.abc import Iterator

from selshift.data.notice import listed
from selshift_gui.views.page import Page, notice_widgets
from selshift_gui.views.text_table import TextTable
from selshift_gui.widgets import Callout, Part, column, label

_TOPICS = {
    "read": "Read",
    "matched": "Names",
    "masked": "Masked",
    "pruned": "Pruned",
    "painted": "Painting",
    "refitted": "Branch lengths",
    "method": "Methods",
}


class InputPane(Page):
    def subject(self) -> object:
        dataset = self.document.dataset
        return dataset.notices, dataset.sources, dataset.tree.num_tips

    def parts(self) -> Iterator[Part]:
        dataset = self.document.dataset
        for topic, title in _TOPICS.items():
            if notices := [notice for notice in dataset.notices if notice.topic == topic]:
                yield column(label(title, "heading"), *notice_widgets(notices), spacing=5)
        if dataset.sources:
            rows = [(s.role.capitalize(), s.name, s.sha256) for s in dataset.sources]
            files = TextTable(("Role", "File", "SHA-256"), rows)
            files.setColumnWidth(2, 0)  # It takes the room that is left, and is copied whole.
            yield column(label("Files, which SelShift never changes", "heading"), files, spacing=5)
        if others := self.document.analysis.unknown_runs:
            yield Callout(
                f"This analysis has results from a later SelShift ({listed(others)}). They are "
                "not shown, but are kept when you save."
            )
