import docx
import pytest
from PySide6.QtGui import QImage

from gui.export.document import Document, Heading, Picture, Table, Text, unbroken_length
from gui.export.roles import role_grid
from gui.export.writers import write_document
from gui.scene.direction import left_to_right, stretches
from gui.scene.grid import grid_of
from tests.engine.runs import dataset_of, labelled_run

ODD = "a <b> & \x07“c”"
PERSIAN = "خوشهٔ ۲: مرکز"


def document():
    image = QImage(170, 60, QImage.Format.Format_RGB32)
    image.fill(0)
    wide = grid_of(
        ["Name", *(f"Measurement{at}" for at in range(9))], [[ODD, *"012345678"], [PERSIAN, *"012345678"]]
    )
    blocks = [
        Heading("Findings"),
        Text(ODD, "bullet"),
        Text(""),
        Table(wide, "Wide"),
        Picture(image, "Black"),
    ]
    return Document(ODD, "Today", blocks)


def test_a_word_file_has_real_headings_tables_and_captions(qapp, tmp_path):
    write_document(tmp_path / "report.docx", document())
    word, plain = docx.Document(tmp_path / "report.docx"), ODD.replace("\x07", "")
    styles = [(paragraph.style.name, paragraph.text) for paragraph in word.paragraphs]
    assert styles[:4] == [
        ("Title", plain),
        ("Note", "Today"),
        ("Heading 1", "Findings"),
        ("List Bullet", plain),
    ]
    assert [name for name, _ in styles].count("Caption") == 2 and len(word.inline_shapes) == 1
    assert [[cell.text for cell in table.rows[1].cells] for table in word.tables] == [
        [plain, *"01234"],
        [plain, *"5678"],
    ]
    name = word.tables[0].cell(2, 0).paragraphs[0].runs[0]
    assert (name.text, name.font.rtl) == (PERSIAN, True)


def test_a_web_page_keeps_users_text_as_text(qapp, tmp_path):
    write_document(tmp_path / "report.html", document())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "a &lt;b&gt; &amp;" in page and "a <b>" not in page
    assert "Table 1. Wide" in page and "Figure 1. Black" in page and PERSIAN in page


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"{PERSIAN} (60 rows)", [PERSIAN]),
        ("High عرض (درجه) (35 against 3)", ["عرض (درجه)"]),
        ("تهران, قم and منطقه 12.", ["تهران", "قم", "منطقه 12"]),
        ("Plain: 12", []),
    ],
)
def test_a_right_to_left_name_stays_whole_and_apart_from_its_neighbours(text, names):
    assert [part for part, backwards in stretches(text) if backwards] == names
    assert left_to_right(left_to_right(text)) == left_to_right(text)


def test_short_cells_and_chinese_words_get_room_for_one_line():
    assert unbroken_length("Cluster", ["Cluster 12", "a longer cell that may wrap"]) == len("Cluster 12")
    assert unbroken_length("Rows", ["人均GDP"]) == 7


def test_columns_that_are_treated_alike_share_a_line():
    dataset = dataset_of({"a": [1, None, 3, 4], "b": [2.5, 1, None, 0], "c": [1, 2, 3, 9]}, {"c": "ignored"})
    lines = role_grid(labelled_run(dataset, [0, 0, 1, 1])).lines(range(4))
    assert ["a and b", "Number", "Feature", "2"] in lines
