"""Ask where an export goes, write it in the background, and say what came of it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from selshift.data.notice import Notice
from selshift.report.export import FORMATS, export
from selshift.runtime.job import Job
from selshift_gui.file_dialogs import ask_where_to_save, extensions
from selshift_gui.messages import tell
from selshift_gui.session import Session
from selshift_gui.warmup import EVIDENCE

RIVAL_FIGURES = ("robustness-pdf", "robustness-svg", "robustness-png")


def export_as(session: Session, parent: QWidget, formats: Sequence[str], **options: Any) -> bool:
    """Whether the user chose a file, whose ending picks one of the formats."""
    document, offered = session.document, [FORMATS[name] for name in formats]
    kinds = {found.endings: found.title for found in offered}
    path = ask_where_to_save(parent, "Export", document.title, kinds)
    if not path:
        return False
    chosen = next(each for each in offered if path.name.lower().endswith(extensions(each.endings)))
    analysis, findings = document.analysis, session.findings
    if document.path:
        options["analysis_file"] = document.path.name
    # Naming a method whose result is out of date would leave the others out.
    compared = analysis.comparison and findings.method in analysis.comparison.methods
    of_one = chosen.group in ("Viewer", "Report") or (chosen.name in RIVAL_FIGURES and compared)
    if of_one and findings.method not in findings.stale:
        options["method"] = findings.method

    def work(job: Job) -> list[Notice]:
        if chosen.group == "Figure" or chosen.name == "html":
            session.warmup.wait(job, EVIDENCE)
        return export(analysis, path, format=chosen.name, job=job, **options)

    def done(notices: list[Notice]) -> None:
        session.say(f"Wrote {path.name}.")
        if notices:
            tell(session.window, "\n\n".join([f"Wrote {path.name}.", *(n.text for n in notices)]))

    session.runner.start("Exporting", work, done, essential=True)
    return True
