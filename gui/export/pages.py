"""Setting blocks of HTML on numbered A4 pages. Qt's own paging would cut rows of tables in two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEventLoop, QMarginsF, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextDocument,
    QTextTable,
)

from engine.jobs import report_progress
from gui.export.figures import SCREEN_DPI, bytes_of, memory_file

TEXT_WIDTH = 640
_FOOTER = 28
_GAP, _GAP_ABOVE_HEADING = 7, 12
_LINES_KEPT_TOGETHER = 3
_CELL_PADDING = 3


@dataclass(frozen=True)
class _Block:
    document: QTextDocument
    is_heading: bool
    header: float
    """The height of a table's headings, which each of its pages repeats."""
    breaks: list[float]
    """Where it may be cut, its end last."""


@dataclass(frozen=True)
class _Piece:
    document: QTextDocument
    start: float
    end: float
    y: float


def pdf_of(blocks: Sequence[str], style: str, images: Mapping[str, QImage], title: str) -> bytes:
    writer = QPdfWriter(buffer := memory_file())
    writer.setResolution(SCREEN_DPI)
    writer.setTitle(title)
    writer.setCreator("Cluster Studio")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 10), QPageLayout.Unit.Millimeter)
    width, height = writer.width(), writer.height() - _FOOTER
    QEventLoop()  # gives this thread the dispatcher that the layout's timers need
    pages = _paged([_laid_out(html, style, images, width, height) for html in blocks], height)

    font = QFont()
    font.setPixelSize(10)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for number, pieces in enumerate(pages, start=1):
            report_progress("Writing the report", number / len(pages))
            if number > 1:
                writer.newPage()
            for piece in pieces:
                painter.translate(0, piece.y - piece.start)
                piece.document.drawContents(painter, QRectF(0, piece.start, width, piece.end - piece.start))
                painter.resetTransform()
            painter.setFont(font)
            painter.setPen(QColor("#586374"))
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(QRectF(0, height, width, _FOOTER), corner, f"Page {number} of {len(pages)}")
    return bytes_of(buffer)


def _laid_out(html: str, style: str, images: Mapping[str, QImage], width: int, page_height: int) -> _Block:
    document = QTextDocument()
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    for name, image in images.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    document.setHtml(f"<style>{style}</style><body>{html}</body>")
    document.setTextWidth(width)
    end, layout = document.size().height(), document.documentLayout()
    tables = [frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)]
    if not tables:
        text = document.begin().layout()
        lines = range(1, text.lineCount()) if end > page_height / 2 and "<img" not in html else ()
        return _Block(document, html.startswith("<h"), 0, [*(text.lineAt(at).y() for at in lines), end])
    firsts = (tables[0].cellAt(row, 0).firstCursorPosition().block() for row in range(1, tables[0].rows()))
    tops = [layout.blockBoundingRect(first).top() - _CELL_PADDING for first in firsts] or [0]
    end = layout.frameBoundingRect(tables[0]).bottom()
    return _Block(document, False, tops[0], [*tops[_LINES_KEPT_TOGETHER : 1 - _LINES_KEPT_TOGETHER], end])


def _paged(blocks: list[_Block], height: float) -> list[list[_Piece]]:
    pages: list[list[_Piece]] = [[]]
    y = 0.0
    for index, block in enumerate(blocks):
        y += _GAP_ABOVE_HEADING * (block.is_heading and y > 0)
        start, needed = 0.0, _opening_height(blocks[index:])
        while start < block.breaks[-1]:
            if y > 0 and (start > 0 or y + needed > height):
                pages.append([_Piece(block.document, 0, block.header, 0)] if start and block.header else [])
                y = block.header if start else 0
            later = [cut for cut in block.breaks if cut > start]
            end = max((cut for cut in later if y + cut - start <= height), default=later[0])
            pages[-1].append(_Piece(block.document, start, end, y))
            start, y = end, y + end - start + _GAP
    return pages


def _opening_height(blocks: list[_Block]) -> float:
    """What must fit on this page: any headings, and the start of what they head."""
    height = 0.0
    for block in blocks:
        height += block.breaks[0]
        if not block.is_heading:
            break
        height += _GAP + _GAP_ABOVE_HEADING
    return height
