"""Fit the tree's branch lengths to the alignment."""

from selshift.analysis.branch_lengths import fit_branch_lengths
from selshift.data.dataset import Dataset
from selshift.models.named import model_names
from selshift.runtime.job import Job
from selshift_gui.dialog import Dialog
from selshift_gui.fields import choice
from selshift_gui.session import Session
from selshift_gui.warmup import BRANCH_LENGTHS


class BranchLengthsDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session.window,
            "Fit branch lengths",
            "Estimates every length from this alignment, by maximum likelihood. The topology, the "
            "root and the paint stay as they are. Do this when the tree comes from other genes.",
            "Fit",
        )
        self._session = session
        names = model_names(session.document.dataset.alignment)
        self.model = self.add_field("Model", choice(dict(zip(names, names, strict=True))))

    def perform(self) -> None:
        dataset, model = self._session.document.dataset, self.model.currentData()

        def work(job: Job) -> Dataset:
            self._session.warmup.wait(job, BRANCH_LENGTHS)
            return fit_branch_lengths(dataset, model, job)

        self.run("Fitting", work, self._on_fitted)

    def _on_fitted(self, dataset: Dataset) -> None:
        document = self._session.document
        document.replace_dataset("Fit Branch Lengths", dataset, document.ties)
        self._session.say(dataset.notices[-1].text)
        self.accept()
