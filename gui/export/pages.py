"""Setting HTML on numbered A4 pages."""

from collections.abc import Mapping

from PySide6.QtCore import QEventLoop, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from engine.jobs import report_progress
from gui.export.figures import SCREEN_DPI, bytes_of, memory_file

TEXT_WIDTH = 640
_MARGIN_MM = 20
_FOOTER = 28
_ROOM_UNDER_HEADING = 130
_ROOM_UNDER_FIGURE = 40


def pdf_of(html: str, images: Mapping[str, QImage], title: str) -> bytes:
    writer = QPdfWriter(buffer := memory_file())
    writer.setResolution(SCREEN_DPI)
    writer.setTitle(title)
    writer.setCreator("Cluster Studio")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(_MARGIN_MM, 18, _MARGIN_MM, 10), QPageLayout.Unit.Millimeter)
    width, height = writer.width(), writer.height() - _FOOTER

    QEventLoop()  # gives this thread the dispatcher that the layout's timers need
    document = QTextDocument()
    document.setUseDesignMetrics(True)
    for name, image in images.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    document.setHtml(html.replace("margin: 24px auto;", ""))
    document.setDocumentMargin(0)
    document.setPageSize(QSizeF(width, height))
    _lay_out(document)
    _keep_together(document, height)

    font = QFont()
    font.setPixelSize(10)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for page in range(count := document.pageCount()):
            report_progress("Writing the report", page / count)
            if page:
                writer.newPage()
            painter.translate(0, -page * height)
            document.drawContents(painter, QRectF(0, page * height, width, height))
            painter.resetTransform()
            painter.setFont(font)
            painter.setPen(QColor("#586374"))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(QRectF(0, height, width, _FOOTER), corner, f"Page {page + 1} of {count}")
    return bytes_of(buffer)


def _keep_together(document: QTextDocument, page_height: float) -> None:
    """Move to the next page a heading that would end one, and a figure whose caption would not fit."""
    layout = document.documentLayout()
    block = document.begin()
    while block.isValid():
        is_heading = block.blockFormat().headingLevel() > 1
        if is_heading or _is_figure(block.text()):
            box, following = layout.blockBoundingRect(block), block.next()
            needed = _ROOM_UNDER_HEADING if is_heading else box.height() + _ROOM_UNDER_FIGURE
            if is_heading and _is_figure(following.text()):
                needed += following.layout().lineAt(0).height() - _ROOM_UNDER_FIGURE
            if box.top() % page_height + needed > page_height:
                style = block.blockFormat()
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)
                _lay_out(document)
        block = block.next()


def _lay_out(document: QTextDocument) -> None:
    """All of it, now. Qt's own partial update loses the text that follows a table."""
    document.markContentsDirty(0, document.characterCount())
    document.pageCount()


def _is_figure(text: str) -> bool:
    return text == "\N{OBJECT REPLACEMENT CHARACTER}"
