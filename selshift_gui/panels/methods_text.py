"""The methods paragraph, to copy into a paper."""

from PySide6.QtWidgets import QApplication, QPlainTextEdit

from selshift.analysis.storage import SUFFIX
from selshift.report.methods_text import methods_text
from selshift_gui.dialog import Dialog
from selshift_gui.exporting import export_as
from selshift_gui.session import Session


class MethodsTextDialog(Dialog):
    def __init__(self, session: Session) -> None:
        document = session.document
        text = str(
            methods_text(
                document.analysis, document.path.name if document.path else document.title + SUFFIX
            )
        )
        super().__init__(
            session.window,
            "Methods paragraph",
            "What was done, with its references and the commands that repeat it.",
            "Copy",
        )
        self._session = session
        self.text = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
        self.text.document().setDocumentMargin(10)
        self.body.addWidget(self.text)
        self.add_button("Save…", self._save)
        self.resize(700, 560)

    def _save(self) -> None:
        if export_as(self._session, self, ["methods"]):
            self.accept()

    def perform(self) -> None:
        QApplication.clipboard().setText(self.text.toPlainText())
        self._session.say("Copied the methods paragraph.")
        self.accept()
