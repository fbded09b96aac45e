"""A document as a Word file, with Word's own headings, lists, tables and numbered captions."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from engine.jobs import report_progress
from gui.export.document import (
    TEXT_WIDTH_MM,
    Document,
    Heading,
    Picture,
    Table,
    printed_length,
    unbroken_length,
)
from gui.export.figures import png_of
from gui.scene.direction import stretches
from gui.scene.grid import Grid

_W = nsdecls("w")
_MARK = "\N{LEFT-TO-RIGHT MARK}"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOKS = {"plain": "Normal", "small": "Note", "lead": "Lead", "bullet": "List Bullet", "code": "Code"}
_STYLES = {  # points, colour, and points of space before and after
    "Normal": (10.5, "1C2533", 0, 6),
    "Title": (22, "1C2533", 0, 4),
    "Heading 1": (15, "1F62C9", 16, 5),
    "Heading 2": (11.5, "1C2533", 10, 3),
    "Caption": (9, "586374", 8, 4),
    "Lead": (11.5, "1C2533", 0, 6),
    "Note": (8.5, "586374", 4, 8),
    "Code": (8.5, "1C2533", 0, 6),
    "Cell": (9, "1C2533", 1.5, 1.5),
}
_RULE = 'w:val="single" w:sz="4" w:color="DDE2E9"'
_TABLE_STYLE = f"""<w:style {_W} w:type="table" w:customStyle="1" w:styleId="Report"><w:name w:val="Report"/>
<w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders><w:bottom {_RULE}/><w:insideH {_RULE}/></w:tblBorders>
<w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar></w:tblPr>
</w:style>"""
_HEADING_FILL = "#f3f5f8"
_LINES_KEPT_TOGETHER = 2


def word_file(document: Document) -> bytes:
    word = _blank(document.title)
    _write(word.add_paragraph(style="Title"), document.title)
    _write(word.add_paragraph(style="Note"), document.subtitle)
    for done, (block, number) in enumerate(document.numbered()):
        report_progress("Writing the report", done / len(document.blocks))
        if isinstance(block, Heading):
            _write(word.add_paragraph(style=f"Heading {block.level}"), block.text)
        elif isinstance(block, Table):
            _caption(word, "Table", number, block.caption).paragraph_format.keep_with_next = True
            for part, columns in enumerate(block.parts, start=1):
                _add_table(word, block.shown, columns)
                _write(word.add_paragraph(style="Note"), block.note * (part == len(block.parts)))
        elif isinstance(block, Picture):
            paragraph = word.add_paragraph()
            paragraph.paragraph_format.keep_with_next = True
            picture = paragraph.add_run().add_picture(BytesIO(png_of(block.image)), Mm(TEXT_WIDTH_MM))
            picture._inline.attrib.update({"distL": "0", "distR": "0"})  # else LibreOffice indents it
            picture._inline.docPr.set("descr", _NOT_IN_XML.sub("", block.caption))
            _caption(word, "Figure", number, block.caption)
        else:
            _write(word.add_paragraph(style=_LOOKS[block.look]), block.text)
    word.save(content := BytesIO())
    return content.getvalue()


def _blank(title: str) -> WordFile:
    word = docx.Document()
    facts, page = word.core_properties, word.sections[0]
    facts.title, facts.author, facts.comments = _NOT_IN_XML.sub("", title)[:255], "Cluster Studio", ""
    facts.created = facts.modified = datetime.now(UTC)
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(
        (210 - TEXT_WIDTH_MM) / 2
    )
    for name, (size, colour, before, after) in _STYLES.items():
        if name not in word.styles:
            word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Normal"]
        style: Any = word.styles[name]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        for old in style.element.rPr.xpath("w:szCs"):
            old.getparent().remove(old)
        style.element.rPr.sz.addnext(parse_xml(f'<w:szCs {_W} w:val="{round(2 * size)}"/>'))  # for Persian
        style.font.name = "Consolas" if name == "Code" else "Calibri"
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05
    word.styles.element.append(parse_xml(_TABLE_STYLE))
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    _add_field(footer, "PAGE", 1)
    return word


def _runs(text: str, bold: bool = False) -> str:
    """Word keeps a right-to-left name whole only in a run that is marked so."""
    runs = []
    for part, backwards in stretches(_NOT_IN_XML.sub("", text)):
        words = escape(part).replace("\n", '</w:t><w:br/><w:t xml:space="preserve">')
        look = "<w:b/><w:bCs/>" * bold + "<w:rtl/>" * backwards
        runs.append(f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>')
        runs.append(f"<w:r><w:t>{_MARK}</w:t></w:r>" * backwards)
    return "".join(runs)


def _write(paragraph: Paragraph, text: str) -> None:
    paragraph._p.extend(parse_xml(f"<w:p {_W}>{_runs(text)}</w:p>"))


def _add_field(paragraph: Paragraph, instruction: str, value: int) -> None:
    field = f'<w:fldSimple {_W} w:instr="{instruction}"><w:r><w:t>{value}</w:t></w:r></w:fldSimple>'
    paragraph._p.append(parse_xml(field))


def _caption(word: WordFile, kind: str, number: int, text: str) -> Paragraph:
    paragraph = word.add_paragraph(f"{kind} ", "Caption")
    _add_field(paragraph, f"SEQ {kind} \\* ARABIC", number)
    _write(paragraph, f". {text}")
    return paragraph


def _add_table(word: WordFile, grid: Grid, columns: Sequence[int]) -> None:
    """The rows are parsed at once, since the library takes a millisecond over each cell."""
    lines = grid.lines(columns)
    widths = _widths(lines, grid)
    table = word.add_table(0, len(columns), "Report")
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)

    def cell(line: int, at: int, text: str, span: int = 1) -> str:
        is_heading = line < 0 or line in grid.section_lines
        fill = _HEADING_FILL if is_heading else grid.tint(line, columns[at]) if grid.tint else ""
        size = f'<w:tcW w:type="dxa" w:w="{Mm(sum(widths[at : at + span])).twips}"/>'
        look = f'<w:gridSpan w:val="{span}"/>' * (span > 1)
        look += f'<w:shd w:val="clear" w:color="auto" w:fill="{fill[1:]}"/>' * bool(fill)
        kept = "<w:keepNext/>" * (is_heading or line < min(_LINES_KEPT_TOGETHER, grid.line_count - 1))
        side = '<w:jc w:val="right"/>' * (columns[at] not in grid.text_columns)
        runs = _runs(text, is_heading or (line, columns[at]) in grid.bold)
        paragraph = f'<w:p><w:pPr><w:pStyle w:val="Cell"/>{kept}{side}</w:pPr>{runs}</w:p>'
        return f"<w:tc><w:tcPr>{size}{look}</w:tcPr>{paragraph}</w:tc>"

    def row(line: int, texts: list[str]) -> str:
        cells = "".join(cell(line, at, text) for at, text in enumerate(texts))
        if line in grid.section_lines:
            cells = cell(line, 0, texts[0], len(texts))
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * (line < 0)}</w:trPr>{cells}</w:tr>"

    rows = "".join(row(line, texts) for line, texts in enumerate(lines, start=-1))
    table._tbl.extend(parse_xml(f"<w:tbl {_W}>{rows}</w:tbl>"))


def _widths(lines: list[list[str]], grid: Grid) -> list[float]:
    """In millimetres. Each column gets room for its longest word, and the rest goes to those that wrap."""
    body = [texts for line, texts in enumerate(lines, start=-1) if line not in grid.section_lines]
    least, most = [], []
    for heading, *texts in zip(*body, strict=True):
        least.append(4 + 1.75 * min(unbroken_length(heading, texts), 22))
        most.append(max(least[-1], 4 + 1.55 * max(len(heading) // 2, *map(printed_length, texts), 1)))
    wanted, spare = sum(most) - sum(least), TEXT_WIDTH_MM - sum(least)
    share = min(max(spare / (wanted or 1), 0), 1)
    widths = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    return [width * TEXT_WIDTH_MM / sum(widths) for width in widths]
