"""Everything about the selected site: verdicts, profiles, history, traps and the user's note."""

from itertools import zip_longest

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QStackedLayout, QWidget

from selshift.analysis.evidence import Coverage
from selshift.analysis.evidence.profiles import OBSERVED, site_profiles
from selshift.analysis.evidence.trend import site_trend
from selshift.analysis.numbering import site_name
from selshift.data.notice import listed
from selshift.detectors.registry import DETECTORS
from selshift.report.table import MISSING
from selshift_gui.actions import action
from selshift_gui.document import Document
from selshift_gui.fields import choice
from selshift_gui.findings import Findings
from selshift_gui.views.profile_view import ProfileView
from selshift_gui.views.trend_view import TrendView
from selshift_gui.widgets import (
    STRETCH,
    Callout,
    Line,
    button,
    column,
    frame,
    label,
    paragraph,
    row,
    scrolling,
    tool_button,
    tooltip,
)

_PATIENCE = 200  # milliseconds for which the last site's text may stay, to avoid a flicker


class SitePane(QFrame):
    origins_requested = Signal()

    def __init__(self, document: Document, findings: Findings) -> None:
        super().__init__()
        self.setProperty("role", "surface")
        self._document, self._findings = document, findings
        self.previous = action(
            self, "&Previous Hit", lambda: self._step(-1), "[", symbol="previous"
        )
        self.next = action(self, "&Next Hit", lambda: self._step(1), "]", symbol="next")
        self.title, self._subtitle = label(role="title"), Line("muted")
        self._source = choice({})
        self._source.setAccessibleName("Method whose profiles are shown")
        self._source.setToolTip(
            tooltip("The method whose profiles are shown, and that ranks sites.")
        )
        self._source.activated.connect(lambda: findings.prefer(self._source.currentData()))
        self.profile_view, self.trend_view = ProfileView(), TrendView()
        self.verdicts, self.history, self._coverage = paragraph(), paragraph(), paragraph()
        self.headline, self.words = paragraph(role="heading"), paragraph(role="muted")
        self.flags: list[Callout] = []
        self._flag_box = column(spacing=4)
        self._leave_out = button("Leave out each origin…", self.origins_requested.emit, "link")
        self.note = QLineEdit(placeholderText="Your note on this site")
        self.note.setAccessibleName("Note")
        self.note.textEdited.connect(self._on_note_edited)
        self._hint = paragraph("Choose a site in the table, the plot or the alignment.", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._waiting = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._waiting.timeout.connect(self._show_evidence)
        self._arrange()
        document.site_changed.connect(self._refresh)
        findings.table_ready.connect(self._refresh)
        findings.site_ready.connect(self._show_evidence)
        self._refresh()

    def _arrange(self) -> None:
        steps = tool_button(self.previous), tool_button(self.next)
        header = row(self.title, self._subtitle, self._source, row(*steps, spacing=0))
        header.setContentsMargins(14, 6, 6, 2)
        header.setStretch(1, 1)
        body = column(
            column(self.headline, self.words, spacing=0),
            self.trend_view,
            self.profile_view,
            self._flag_box,
            _section("Verdicts", self.verdicts, self._leave_out),
            _section("History", self.history),
            _section("Residues at the tips", self._coverage),
            STRETCH,
            spacing=10,
            margins=(14, 0, 14, 8),
        )
        note = row(self.note, margins=(10, 6, 10, 8))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(frame(column(self._hint, margins=36)))
        self._pages.addWidget(
            frame(column(header, scrolling(frame(body, "surface")), note, spacing=0))
        )

    def _step(self, by: int) -> None:
        ranking = self._findings.ranking
        hits = ranking[self._findings.hits[ranking - 1]].tolist()
        site = self._document.site
        self._document.select_site(hits[(hits.index(site) + by) % len(hits) if site in hits else 0])

    def _on_note_edited(self, text: str) -> None:
        if self._document.site:
            self._document.set_note(self._document.site, text)

    def _refresh(self) -> None:
        analysis, site, findings = self._document.analysis, self._document.site, self._findings
        for step in self.previous, self.next:
            step.setEnabled(bool(findings.hits.any()))
        self._pages.setCurrentIndex(site is not None)
        if site is None:
            return
        name = site_name(analysis.dataset, analysis.reference, site)
        self.title.setText(name[0].upper() + name[1:])
        about = [f"Site {site}"] * (name != f"site {site}")
        if analysis.untrimmed is not None and (earlier := analysis.untrimmed[site - 1]):
            about.append(f"{earlier} before trimming")
        if (true_shifts := analysis.dataset.true_shifts) is not None:
            about.append("simulated with " + ("a shift" if site in true_shifts else "no shift"))
        profiles = site_profiles(analysis, site, findings.method)
        if len(findings.tracks) < 2 or profiles.source == OBSERVED:
            about.append(profiles.source[0].lower() + profiles.source[1:])
        self._subtitle.setText(" · ".join(about))
        self.profile_view.show_profiles(profiles)
        self.trend_view.show_trend(site_trend(analysis, site))
        self._list_methods()
        verdicts = [self._verdict(method, site) for method in findings.tracks]
        self.words.setText(self._words(findings.method, site) if findings.method else "")
        self.verdicts.setText("\n".join(verdicts) or "No method has been run yet.")
        self.words.setVisible(bool(self.words.text()))
        self._leave_out.setVisible(bool(analysis.runs) and not analysis.dataset.gradient)
        if self.note.text().strip() != analysis.notes.get(site, ""):
            self.note.setText(analysis.notes.get(site, ""))
        self._waiting.start()

    def _list_methods(self) -> None:
        methods, source = list(self._findings.tracks), self._source
        if methods != [source.itemData(index) for index in range(source.count())]:
            source.clear()
            for method in methods:
                source.addItem(DETECTORS[method].title, method)
        source.setCurrentIndex(source.findData(self._findings.method))
        source.setVisible(len(methods) > 1)

    def _verdict(self, method: str, site: int) -> str:
        findings, track = self._findings, self._findings.tracks[method]
        title = track.title + " (out of date)" * (method in findings.stale)
        if reason := self._document.analysis[method].untested[site - 1]:
            return f"{title}: not tested ({reason})."
        values = [
            f"{each.title}\u00a0{text}"
            for each in findings.table.brief
            if each.method == method and each.kind not in ("flag", "text")
            if (text := each.text(site - 1)) not in ("", MISSING)
        ]
        return " · ".join([f"{title}: {'hit' if track.hits[site - 1] else 'no hit'}", *values])

    def _words(self, method: str, site: int) -> str:
        """What a method says of the site in words, such as its kind of change."""
        return " · ".join(
            f"{each.title.capitalize()}: {text}"
            for each in self._findings.table.brief
            if each.method == method and each.kind == "text"
            if not each.header.endswith("_reason") and (text := each.text(site - 1))
        )

    def _show_evidence(self) -> None:
        evidence = self._findings.evidence
        self._waiting.stop()
        headline, *history = evidence.sentences if evidence else ["Tracing its history…"]
        self.headline.setText(headline)
        self.history.setText(" ".join(history) or headline)
        self._coverage.setText("\n".join(map(_coverage, evidence.coverage if evidence else ())))
        texts = [f"{flag.title}. {flag.text}" for flag in evidence.flags] if evidence else []
        while len(self.flags) < len(texts):
            self.flags.append(Callout())
            self._flag_box.addWidget(self.flags[-1])
        for callout, text in zip_longest(self.flags, texts):
            callout.say(text or "")


def _section(title: str, text: QWidget, *links: QWidget) -> QLayout:
    return column(row(label(title, "heading"), STRETCH, *links), text, spacing=2)


def _coverage(of: Coverage) -> str:
    def codons(residue: str) -> str:
        counts = [
            f"{codon}\u00a0{count:,}" for codon, coded, count in of.codons if coded == residue
        ]
        return f" ({', '.join(counts)})" if counts else ""

    residues = listed(
        (f"{letter}\u00a0{count:,}{codons(letter)}" for letter, count in of.residues), 20
    )
    return f"{of.condition.name}, {of.covered:,} of {of.tips:,} tips: {residues or 'only gaps'}."
