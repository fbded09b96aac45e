from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

TEXT = "seen,score,spend\n" + "".join(
    f"0{day}/02/2024,{day % 5 if day > 1 else 999},{day * 1.5 if day > 2 else '-'}\n" for day in range(1, 10)
)


def test_each_doubtful_reading_can_be_changed(user):
    user.open_text(TEXT)
    assert [column.missing for column in user.state.table.columns] == [0, 1, 2]
    user.press("Ctrl+I")
    [dialog] = user.dialogs()
    user.pick(dialog.choices["day_first"], "1 February")
    user.pick(dialog.choices["dash_is_zero"], "Means 0")
    QTest.keyClick(dialog.keep_codes, Qt.Key.Key_Space)
    user.settle()
    user.click(dialog.accept_button)
    seen, score, spend = (column.numbers for column in user.state.table.columns)
    assert (seen[1] - seen[0], score[0], spend[0]) == (1, 999, 0)
    assert user.state.table.notes[0].code == "zero_cells"
