"""Writing a document in the format that its file's name asks for."""

from pathlib import Path

from gui.export.document import Document
from gui.export.figures import write_bytes
from gui.export.markup import pdf_document, web_page

REPORT_SUFFIXES = {".docx": "Word document", ".pdf": "PDF document", ".html": "Web page"}


def write_document(path: Path, document: Document) -> None:
    """From any thread."""
    if path.suffix.lower() == ".docx":
        from gui.export.word import word_file  # python-docx is slow to load

        write_bytes(path, word_file(document))
    else:
        write_bytes(path, (pdf_document if path.suffix.lower() == ".pdf" else web_page)(document))
