"""What follows from the document, worked out once for all the views that show it."""

import time

import numpy as np
from PySide6.QtCore import QObject, Signal

from selshift.analysis.evidence import SiteEvidence, site_evidence
from selshift.analysis.evidence.history import History
from selshift.analysis.numbering import site_name
from selshift.detectors.registry import DETECTORS
from selshift.report.table import site_table
from selshift.report.tracks import score_track
from selshift.runtime.job import Job
from selshift_gui.document import Document
from selshift_gui.jobs import Latest, Runner
from selshift_gui.warmup import EVIDENCE, Warmup

_REDRAW_SECONDS_PER_NODE = 7e-6


class Findings(QObject):
    """The table and tracks are always current. The selected site's evidence follows shortly.

    Attributes:
        tracks: Each method's scores, in the order in which methods are offered.
        hits: For each site, whether any method calls it.
        stale: For each method whose result is out of date, what has changed.
    """

    results_changed = Signal()
    table_ready = Signal()
    site_ready = Signal()

    def __init__(self, document: Document, warmup: Warmup) -> None:
        super().__init__(document)
        self._document, self._warmup = document, warmup
        self.runner = Runner(self)
        self._examiner = Latest(self.runner, self._on_evidence)
        self._evidence: SiteEvidence | None = None
        self._method: str | None = None
        self._results: tuple = ()
        self._examined: tuple = ()
        self._reconciled: tuple = ()
        document.changed.connect(self._on_changed)
        document.site_changed.connect(self._examine)
        self._on_changed()

    @property
    def method(self) -> str | None:
        """The method whose profiles and ranking are shown."""
        return self._method if self._method in self.tracks else next(iter(self.tracks), None)

    def prefer(self, method: str) -> None:
        self._method = method
        self.table_ready.emit()
        self._examine()

    @property
    def ranking(self) -> np.ndarray:
        """Sites from 1, strongest first by the shown method."""
        if not self.method:
            return np.arange(len(self.hits)) + 1
        track = self.tracks[self.method]
        return np.lexsort((-track.scores, ~track.hits)) + 1

    @property
    def evidence(self) -> SiteEvidence | None:
        """None until it has been worked out for this site and tree."""
        found, document = self._evidence, self._document
        fits = found and found.site == document.site and found.history.tree is document.tree
        return found if fits else None

    @property
    def history(self) -> History | None:
        return self.evidence.history if self.evidence else None

    @property
    def duplications(self) -> np.ndarray:
        """The tree's nodes that are duplications, if there is a species tree."""
        species, tree = subject = self._document.analysis.species, self._document.tree
        if subject != self._reconciled:
            self._reconciled, self._duplications = subject, np.empty(0, np.int64)
            if species and species.covers(tree):
                self._duplications = species.events(tree).duplications
        return self._duplications

    def site_title(self, site: int) -> str:
        name = site_name(self._document.dataset, self._document.analysis.reference, site)
        return f"Site {site}" + f", {name}" * (name != f"site {site}")

    def _on_changed(self) -> None:
        analysis = self._document.analysis
        self.table = site_table(analysis)
        self.stale = {name: why for name in analysis.runs if (why := analysis.staleness(name))}
        if (results := (analysis.runs, analysis.fdr, analysis.reference)) != self._results:
            self._results = results
            self.tracks = {m: score_track(analysis, m) for m in DETECTORS if m in analysis.runs}
            self.hits = np.zeros(analysis.dataset.alignment.num_sites, bool)
            for track in self.tracks.values():
                self.hits |= track.hits
            self.results_changed.emit()
        self.table_ready.emit()
        self._examine()

    def _examine(self) -> None:
        analysis, site, method = self._document.analysis, self._document.site, self.method

        def work(job: Job) -> SiteEvidence:
            assert site
            # The views redraw first: sharing the interpreter with this would double their time.
            time.sleep(_REDRAW_SECONDS_PER_NODE * analysis.dataset.tree.num_nodes)
            job.check()
            self._warmup.wait(job, EVIDENCE)
            return site_evidence(analysis, site, method, job=job)

        # Typing a note changes nothing here.
        subject = (analysis.dataset, self._results, site, method)
        if site and subject != self._examined:
            self._examined = subject
            self._examiner.request(work)

    def _on_evidence(self, evidence: SiteEvidence) -> None:
        self._evidence = evidence
        self.site_ready.emit()
