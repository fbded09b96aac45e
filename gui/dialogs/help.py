"""Help on a method, and About."""

from html import escape

from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QTextBrowser, QWidget

from engine.declaration import Method, Parameter
from engine.support.version import VERSION
from gui.dialogs.base import Dialog
from gui.system.theme import RESOURCES
from resources import SAMPLES

_LICENCES = RESOURCES / "LICENCES.txt"
"""Only a bundle has it, since only a bundle carries the libraries."""


class TextDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, html: str) -> None:
        super().__init__(parent, title)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName(title)
        self.text.document().setDocumentMargin(16)
        self.text.setHtml(html)
        self.lay_out(self.text)
        self.resize(600, 540)


def show_method_help(parent: QWidget, method: Method) -> None:
    settings = "".join(map(_explained, method.parameters))
    html = (
        f"<h2>{escape(method.label)}</h2><p>{escape(method.summary)}</p>"
        f"<h3>How it works</h3><p>{escape(method.explanation)}</p>"
        f"<h3>Settings</h3>{settings}<h3>Source</h3><p>{escape(method.citation)}</p>"
    )
    TextDialog(parent, method.label, html).open()


def show_about(parent: QWidget) -> None:
    credits = "".join(f"<p><b>{escape(sample.title)}.</b> {escape(sample.credit)}</p>" for sample in SAMPLES)
    html = (
        f"<h2>Cluster Studio {VERSION}</h2>"
        "<p>Cluster analysis without programming. It uses no network: your data stays on this computer.</p>"
        "<p>Built with Qt (PySide6), pyqtgraph, NumPy, SciPy, Numba and Polars.</p>"
        f"<h3>Samples</h3>{credits}"
    )
    dialog = TextDialog(parent, "About Cluster Studio", html)
    if _LICENCES.exists():
        licences = dialog.buttons.addButton("Licences", QDialogButtonBox.ButtonRole.ActionRole)
        licences.clicked.connect(lambda: _show_licences(dialog))
    dialog.open()


def _show_licences(parent: QWidget) -> None:
    dialog = Dialog(parent, "Licences")
    dialog.lay_out(QPlainTextEdit(_LICENCES.read_text(encoding="utf-8"), readOnly=True))
    dialog.resize(720, 560)
    dialog.open()


def _explained(parameter: Parameter) -> str:
    allowed = ""
    if parameter.choices:
        allowed = f"The choices: {'; '.join(parameter.choices.values())}."
    elif parameter.kind in ("int", "float"):
        allowed = f"It must be {parameter.limits}."
    return f"<p><b>{escape(parameter.label)}.</b> {escape(parameter.help)} {escape(allowed)}</p>"
