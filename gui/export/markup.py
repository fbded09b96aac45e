"""A document as HTML: a web page with its figures inside it, or the blocks that are set on PDF pages."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from html import escape

from PySide6.QtGui import QImage

from gui.export.document import Document, Heading, Picture, Table
from gui.export.figures import png_of
from gui.export.pages import TEXT_WIDTH, pdf_of
from gui.scene.direction import left_to_right

_STYLE = """
body { font-family: sans-serif; font-size: 13px; color: #1c2533; }
h1 { font-size: 24px; }
h2 { font-size: 17px; color: #1f62c9; }
h3 { font-size: 13px; }
h4 { font-size: 12px; font-weight: 600; color: #586374; }
h1, h2, h3, h4, p { margin: 0; }
ul { margin: 0; -qt-list-indent: 0; margin-left: 18px; }
table { border-collapse: collapse; }
th, td { font-size: 12px; padding: 3px 6px; border-bottom: 1px solid #dde2e9; vertical-align: top; }
.tight th, .tight td { font-size: 10px; padding: 2px 3px; }
th, .section { background-color: #f3f5f8; }
.small { font-size: 11px; color: #586374; }
.lead { font-size: 14px; }
.code { font-family: monospace; font-size: 11px; white-space: pre-wrap; }
"""
_WEB_STYLE = """
body { max-width: 720px; margin: 24px auto; padding: 0 12px; line-height: 1.4; background: white; }
h2, h3, h4 { margin-top: 22px; }
p, table { margin: 7px 0; }
ul { margin: 4px 0; padding-left: 20px; }
img { max-width: 100%; height: auto; }
"""


def web_page(document: Document) -> bytes:
    def source_of(image: QImage) -> str:
        return f"data:image/png;base64,{b64encode(png_of(image)).decode()}"

    body = "\n".join(_blocks(document, source_of))
    head = f'<meta charset="utf-8"><title>{escape(document.title)}</title><style>{_STYLE}{_WEB_STYLE}</style>'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'.encode()


def pdf_document(document: Document) -> bytes:
    images: dict[str, QImage] = {}

    def source_of(image: QImage) -> str:
        images[name := f"figure{len(images)}"] = image
        return name

    return pdf_of(list(_blocks(document, source_of)), _STYLE, images, document.title)


def _blocks(document: Document, source_of: Callable[[QImage], str]) -> Iterator[str]:
    yield _element("h1", document.title)
    yield _element("p", document.subtitle, "small")
    for block, number in document.numbered():
        if isinstance(block, Heading):
            yield _element(f"h{block.level + 1}", block.text)
        elif isinstance(block, Table):
            yield _element("h4", f"Table {number}. {block.caption}")
            yield from (_table(block, columns) for columns in block.parts)
            if block.note:
                yield _element("p", block.note, "small")
        elif isinstance(block, Picture):
            size = f'width="{TEXT_WIDTH}" height="{TEXT_WIDTH * block.image.height() // block.image.width()}"'
            image = f'<img src="{source_of(block.image)}" {size} alt="{escape(block.caption)}">'
            yield f"<p>{image}</p>{_element('p', f'Figure {number}. {block.caption}', 'small')}"
        elif block.look == "bullet":
            yield f"<ul>{_element('li', block.text)}</ul>"
        else:
            yield _element("p", block.text, block.look)


def _table(block: Table, columns: list[int]) -> str:
    html = block.shown.as_html(columns, left_to_right)
    if not block.is_tight:
        return html
    html = html.replace("<table ", '<table class="tight" ', 1)
    # Qt would squeeze a lone column of names before it wrapped a heading.
    return html.replace("<th ", '<th width="16%" ', 1) if block.grid.text_columns == (0,) else html


def _element(tag: str, text: str, look: str = "") -> str:
    attributes = f' class="{look}"' * bool(look)
    return f"<{tag}{attributes}>{escape(left_to_right(text))}</{tag}>"
