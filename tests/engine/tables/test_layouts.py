"""Rows that are not data, headers of every kind, and square tables."""

import bz2
import csv
import lzma

import numpy as np
import openpyxl
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform

from engine.errors import InputError
from engine.tables.export import export_table
from engine.tables.reading import read_pasted, read_table
from engine.tables.storing import table_from_bytes, table_to_bytes
from tests.engine.tables.table_helpers import cells_of, numbers_of, opened

VALUES = np.random.default_rng(0).normal(5, 1, (20, 6)).round(2)
HEADER = "gene,s1,s2,s3,s4,s5,s6\n"
GENES = "".join(f"g{at},{','.join(map(str, row))}\n" for at, row in enumerate(VALUES))
ANNOTATIONS = "Treatment,ctrl,ctrl,ctrl,drug,drug,drug\nAge,63,62,47,65,48,71\n"
NOT_DATA = {
    "marks": "!Title,A study\n\n!Sample_type,a,a,b,b,b,b\n"
    "!Rows,20,20,20,20,20,20\n!series_matrix_table_begin\n"
    f"{HEADER}{GENES}!series_matrix_table_end\n",
    "annotations": HEADER + ANNOTATIONS + GENES,
    "coded annotations": HEADER + "ER,1,0,0,1,1,0\nStudy,A,A,A,A,A,A\n" + GENES,
    "measured annotations": HEADER + "Site,a,a,a,b,b,b\nSize,5.5,4.1,4.2,6.9,5.5,3.3\nCured,y,n,y,n,n,y\n"
    "Purity,81.5,72.1,90.2,68.9,75.5,83.3\n" + GENES,
    "long preamble": "!Series_note,some words\n" * 400 + "!table_begin\n" + HEADER + GENES,
    "continents": HEADER + GENES + "Asia,5,5,5,5,5,5.5\nEurope,4,5,5,5,5,5.1\n",
    "block with a heading": HEADER + GENES + "\nBy area\nNorth,5,5,5,5,5,5.5\n",
    "limits on top": HEADER + "Detection limit,0.1,0.1,0.5,1,0.2,0.1\n" + GENES,
    "limits below": HEADER + GENES + "LOD,0.1,0.1,0.5,1,0.2,0.1\n",
    "regions": HEADER + GENES + "\nRegions\nNorth,5,5,5,5,5,5.5\nWorld,4,5,5,5,5,5.1\n",
    "title, units and source": f"Study 7\n\n{HEADER},mg,mg,mg,mg,mg,mg\n{GENES}\nSource: our own\n",
    "total": f"{HEADER}{GENES}Total,{','.join(map(str, VALUES.sum(axis=0).round(2)))}\n",
    "limits and methods": HEADER + "LOD,0.1,0.1,0.5,1,0.2,0.1\nMethod,ICP,ICP,ICP,ICP,ICP,ICP\n" + GENES,
    "statistics": HEADER + GENES + "Mean,5,5,5,5,5,5\nSD,1,1,1,1,1,1\nMax,7,7,7,7,7,7\n",
}


def names_of(table):
    return [column.name for column in table.columns]


def trimmed(rows):
    return [",".join("" if cell is None else str(cell) for cell in row).rstrip(",") for row in rows]


@pytest.mark.parametrize("kind", NOT_DATA)
def test_rows_that_are_not_data_are_set_aside_and_come_back(tmp_path, kind):
    read = opened(tmp_path, NOT_DATA[kind])
    assert cells_of(read_table(read.path, read.options)) == cells_of(read)
    table = table_from_bytes(*table_to_bytes(read))
    np.testing.assert_array_equal(numbers_of(table), VALUES)
    wanted = NOT_DATA[kind].replace(HEADER, HEADER.replace("\n", ",cluster\n")).splitlines()
    wanted = [line + ",x" * (line in GENES.splitlines()) for line in wanted]
    for name in ("out.csv", "out.xlsx"):
        export_table(tmp_path / name, table, {"cluster": pl.Series(["x"] * 20)})
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert trimmed(csv.reader(file)) == wanted
    sheet = trimmed(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert [line.partition(",")[0] for line in sheet] == [line.partition(",")[0] for line in wanted]


@pytest.mark.parametrize("kind", ["annotations", "limits below", "regions"])
def test_the_user_can_keep_such_rows(tmp_path, kind):
    note = next(note for note in opened(tmp_path, NOT_DATA[kind]).notes if note.code.endswith("_rows"))
    kept = opened(tmp_path, NOT_DATA[kind], **note.remedies[0].reading)
    assert (kept.row_count > 20, kept.aside) == (True, ())


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "blank,0,0,0,0,0,0\n" + GENES,
        HEADER + "base,100,100,100,100,100,100\n" + GENES,
        HEADER + GENES + "\nlate,1,2,3,4,5,6.5\nlater,4,5,5,5,5,5.1\n",
        HEADER + GENES + "Max,1,2,3,4,5,6.5\n",
        "airline,x\nAA,1\nDL,5\nUA,2\nWN,9\nAS,4\n",
    ],
)
def test_rows_of_data_stay(text):
    assert read_pasted(text).row_count == len(text.split()) - 1


def test_aggregates_among_the_rows_are_named():
    table = read_pasted(HEADER + GENES.replace("g7,", "World,").replace("g3,", "Euro area,"))
    assert (table.row_count, table.notes[0].rows, table.notes[0].level) == (20, (3, 7), "check")


def test_a_short_block_after_a_gap_is_named():
    note = read_pasted(HEADER + GENES + "\nNorth,1,2,3,4,5,6.5\nSouth,4,5,5,5,5,5.1\n").notes[-1]
    assert (note.rows, note.level, "North" in note) == ((20, 21), "check", True)


def test_a_swap_is_offered_and_turns_annotation_rows_into_columns(tmp_path):
    (offer,) = (note for note in opened(tmp_path, NOT_DATA["annotations"]).notes if "swap" in note)
    table = opened(tmp_path, NOT_DATA["annotations"], **offer.remedies[0].reading)
    assert [(column.name, column.hint) for column in table.columns[:4]] == [
        ("gene", "name"),
        ("Treatment", "annotation"),
        ("Age", "annotation"),
        ("g0", ""),
    ]
    np.testing.assert_array_equal(numbers_of(table)[:, 1:], VALUES.T)


def test_numbered_samples_beside_columns_of_words_can_be_swapped(tmp_path):
    counts = (VALUES * 100).astype(int)
    header = "About,Accession," + ",".join(f"{number},call" for number in (1, 2, 5, 6, 3, 4))
    rows = [
        f"gene {at // 2},g{at}," + ",".join(f"{value},A" for value in row) for at, row in enumerate(counts)
    ]
    table = opened(tmp_path, "\n".join([header, *rows]), transpose=True)
    assert names_of(table)[1:3] == ["g0", "g1"]
    assert [row[0] for row in cells_of(table)] == list("125634")
    np.testing.assert_array_equal(numbers_of(table), counts.T)


ANSWERS = "".join(f"{700 + row},{'Yes' if row % 3 else 'No'},Pear,Fig,Plum,{row % 5}\n" for row in range(12))


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("ID,Fruit?,Which?,,,\n", None),
        (
            "ID,Fruit?,Which?,,,Rank\n,Response,Pear,Fig,Plum,Response\n",
            ["Which? Pear", "Which? Fig", "Which? Plum"],
        ),
        ("ID,Fruit?,Which?,,,Rank\n,,Pear,Fig,Plum,\n", ["Which? Pear", "Which? Fig", "Which? Plum"]),
        (
            "ID,Fruit?,a,b,c,Rank\nID,Eat?,A,B,C,7\n" + ",".join(['"{""ImportId"":""x""}"'] * 6) + "\n",
            ["a", "b", "c"],
        ),
    ],
)
def test_the_headers_of_survey_tools(tmp_path, top, names):
    table = opened(tmp_path, top + ANSWERS)
    assert (table.options.header_row, table.row_count, names_of(table)[:2]) == (1, 12, ["ID", "Fruit?"])
    assert names is None or names_of(table)[2:5] == names
    assert names_of(read_table(table.path, table.options)) == names_of(table)


def test_a_row_of_questions_or_units_describes_the_columns():
    body = "a,1,2\nb,2,5\nc,4,4\nd,3,1\ne,2,2\n"
    assert read_pasted("who,Q1,Q2\nName,I like it,I buy it\n" + body).columns[2].label == "I buy it"
    assert read_pasted("who,x,y\n,(kg),cm\n" + body).columns[1].unit == "kg"


@pytest.mark.parametrize(
    "header", ["sample,30,12,47,21,9,33\n", ",30,12,47,21,9,33\n", "x,30,12,47,21,9,33\n"]
)
def test_numbers_in_any_order_can_be_names(header):
    assert names_of(read_pasted(header + GENES))[1:3] == ["30", "12"]


def test_a_header_one_name_short_is_told_from_a_comma_in_a_number():
    table = read_pasted("height,weight\np1,156.5,57\np2,159.3,55\n")
    assert (names_of(table)[1:], table.columns[0].hint) == (["height", "weight"], "name")
    for text in ("land,income,age\nChad,42,300,7\nPeru,27,500,9\n", "land,rate\nChad,1,5\nPeru,2,25\n"):
        with pytest.raises(InputError, match="more cells"):
            read_pasted(text)


@pytest.mark.parametrize(
    "header",
    [
        "C#a\tb\tcD#kind\tmS#who\ti#w\n",
        "a\tb\tkind\twho\tw\n\t\td\tstring\t\n\t\tclass\tmeta\tignore\n",
        "a\tb\tkind\twho\tw\nc\tc\t0 1 not\\ known\ts\tc\nunit=m\t\tc\tm\tmeta ignore\n",
    ],
)
def test_each_of_oranges_headers(header):
    table = read_pasted(header + "".join(f"{row / 3}\t{row}\t{row % 2}\tn{row}\t0.5\n" for row in range(8)))
    assert (names_of(table), table.row_count) == (["a", "b", "kind", "who", "w"], 8)
    assert [column.hint for column in table.columns] == ["", "", "known", "name", "ignored"]


@pytest.mark.parametrize(
    "row",
    [
        "1.5,'50% off','x 1' % it's a note, really",
        "1.5\t'50% off'\t'x 1'",
        "1.5\t '50% off', \"x 1\"%note",
        "1.5 '50% off' 'x 1'",
        "1.5, '50% off', 'x 1', {0.5} % weighted",
        "{0 1.5, 1 '50% off'}, {2} % sparse",
    ],
)
def test_each_form_of_an_arff_row(row):
    header = "@relation r\n@attribute a real % cm\n@attribute b string\n"
    header += "@attribute c {'x 1',\n y} % a {b}\n@data % go\n"
    assert cells_of(read_pasted(f"{header}{row}\n")) == [["1.5", "50% off", "x 1"]]


DISTANCES = squareform(pdist(VALUES[:5]).round(1))


def matrix_text(keep, separator, *, header="", rows=range(5), pad=False):
    lines = [separator.join(header)] if header else []
    for row in rows:
        cells = [f"{DISTANCES[row, at]:g}" if keep(row, at) else "" for at in range(5)]
        lines.append(separator.join(["abcde"[row], *(cells if pad else filter(None, cells))]))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        matrix_text(lambda *_: True, ",", header=["", *"abcde"]),
        matrix_text(lambda *_: True, " ", header="abcde"),
        "Road distances\n\n" + matrix_text(int.__ge__, ";", header=["town", *"abcde"], pad=True),
        matrix_text(int.__gt__, ",", header=["", *"abcde"]),
        matrix_text(int.__lt__, "\t", header=["", *"abcde"], pad=True),
        matrix_text(int.__le__, " ", header="abcde"),
        matrix_text(int.__gt__, " ", header="abcd", rows=range(1, 5)),
        matrix_text(int.__lt__, " ", header="bcde", rows=range(4)),
        matrix_text(int.__ge__, ","),
        "   5\n" + matrix_text(int.__gt__, " "),
        "5\n" + matrix_text(lambda *_: True, " "),
    ],
)
def test_a_square_or_triangular_table_is_read_whole(tmp_path, text):
    table = opened(tmp_path, text)
    assert names_of(table)[1:] == [row[0] for row in cells_of(table)] == list("abcde")
    numbers = numbers_of(table)
    np.testing.assert_array_equal(np.nan_to_num(np.fmax(numbers, numbers.T)), DISTANCES)
    assert cells_of(read_table(table.path, table.options)) == cells_of(table)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "门店 销售额 顾客数 北京 上海 广州"),
        ("big5", "門市 銷售額 顧客數 台北 高雄 台中"),
        ("cp932", "店舗 売上高 来客数 東京 大阪 さいたま"),
        ("cp949", "매장 매출액 고객수 서울 부산 대구"),
        ("cp1251", "Магазин Выручка Покупатели Москва Казань Самара"),
        ("cp1253", "Κατάστημα Πωλήσεις Πελάτες Αθήνα Πάτρα Λάρισα"),
        ("cp1254", "Mağaza Satış Müşteri İzmir Muğla Şırnak"),
        ("cp1255", "חנות מכירות לקוחות חיפה ירושלים אשדוד"),
        ("cp1250", "Sklep Sprzedaż Klienci Łódź Gdańsk Poznań"),
        ("cp1256", "المتجر المبيعات العملاء الرياض جدة مكة"),
        ("cp1252", "Magasin Chiffre Clientèle Orléans Besançon Nîmes"),
        ("cp1252", "Geschäft Umsatz Größe München Köln Düsseldorf"),
        ("cp1252", "Tienda Año Población España Logroño Cádiz"),
    ],
)
def test_excels_csv_keeps_its_letters(tmp_path, encoding, words):
    words = words.split()
    text = (
        ",".join(words[:3]) + "\n" + "".join(f"{words[3 + row % 3]},{row},{row % 7}\n" for row in range(30))
    )
    export_table(tmp_path / "out.csv", opened(tmp_path, text.encode(encoding)), {})
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == text


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress, lambda data: data.replace(b"\n", b"\r\r\n")])
def test_other_packings_and_doubled_line_ends(tmp_path, pack):
    table = opened(tmp_path, pack((HEADER + GENES).encode()))
    assert (table.row_count, table.notes) == (20, ())


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1256", "شناسه,منطقه,سن,درآمد"),
        ("cp1252", "Año,Zona,Ventas,Visitas"),
        ("cp1252", "Jahr,Region,Größe,Umsatz €"),
        ("cp1250", "Rok,Území,Tržby,Počet"),
    ],
)
def test_a_few_letters_are_not_drowned_by_english_rows(tmp_path, encoding, header):
    rows = "".join(f"{row},{['North', 'South', 'West'][row % 3]},{row % 7},{row % 5}\n" for row in range(90))
    assert names_of(opened(tmp_path, f"{header}\n{rows}".encode(encoding))) == header.split(",")


def test_subtotals_and_named_totals_are_set_aside_but_not_rows_that_only_sound_so():
    shops = [f"shop {at},{100 + at * at},{at + 3}\n" for at in range(8)]
    north, south = "".join(shops[:4]), "".join(shops[4:])
    for text in (
        f"{north}North Total,414,18\n{south}South Total,526,34\nGrand Total,940,52\n",
        f"United States,940,52\n{north}{south}",
    ):
        assert numbers_of(read_pasted("shop,sales,staff\n" + text)).sum(axis=0).tolist() == [940, 52]
    assert read_pasted(f"shop,sales,staff\n{north}Total Wine,131,5\n{south}").row_count == 9


def test_doses_can_be_the_names():
    rows = "".join(f"c{at},{','.join(map(str, row[:5]))}\n" for at, row in enumerate(VALUES))
    assert names_of(read_pasted("compound,0.1,0.3,1,3,10\n" + rows))[1:] == ["0.1", "0.3", "1", "3", "10"]


@pytest.mark.parametrize(
    "header",
    ["a\tb\tk\n\nc\tc\td\n\t\tclass\n", "\na\tb\tk\nc\tc\td\n\n\t\tclass\n", "a\tb\tk\nc\t\td\n\t\tclass\n"],
)
def test_oranges_header_may_have_blank_lines_and_types(tmp_path, header):
    table = opened(tmp_path, header + "1.5\t2\tx\n3\t4.5\ty\n" * 3, "table.tab")
    assert (names_of(table), table.row_count, table.columns[2].hint) == (["a", "b", "k"], 6, "known")


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["n.n.", "0.4", "0.9"], [0.4, 0.4, 0.9]),
        (["ND", "0.4", "0.9"], [0.4, 0.4, 0.9]),
        (["0.5 U", "3.1 J", "9"], [0.5, 3.1, 9]),
        (["-", "12,400", "830"], [0, 12400, 830]),
        (["$ - ", "$(1,200.00)", "$(830.00)"], [0, -1200, -830]),
        (["- €", "12.50 €", "8.30 €"], [0, 12.5, 8.3]),
        (["-1", "1", "2", "3", "4", "-8", "2"], [np.nan, 1, 2, 3, 4, np.nan, 2]),
        (["-1", "1", "2", "3", "4", "0", "2"], [-1, 1, 2, 3, 4, 0, 2]),
        (["-3", "1", "2", "3", "2", "1", "2"], [-3, 1, 2, 3, 2, 1, 2]),
    ],
)
def test_stand_ins_are_read_from_the_first_row_on(cells, wanted):
    table = read_pasted("name\ta\tb\n" + "".join(f"n{at}\t{x}\t{x}\n" for at, x in enumerate(cells * 4)))
    np.testing.assert_array_equal(table.columns[1].numbers, wanted * 4)


def test_a_block_of_statistics_is_known_by_its_values_in_any_language():
    values = np.random.default_rng(0).normal(10, 2, (40, 3)).round(2)
    block = {"Keskiarvo": values.mean(0), "Hajonta": values.std(0, ddof=1), "Pienin": values.min(0)}
    named = [*((f"N{at}", row) for at, row in enumerate(values)), *block.items()]
    lines = ["name,a,b,c", *(",".join([name, *map(str, row.round(3))]) for name, row in named)]
    table = read_pasted("\n".join(lines))
    assert (table.row_count, [row.cells[0] for row in table.aside]) == (40, list(block))
    assert read_pasted("\n".join([*lines[:41], lines[-1]])).row_count == 41  # a real row may be the lowest


@pytest.mark.parametrize(
    "header", ["site,Temp °C,Pb µg/L", "Año,Tamaño,Ventas", "shop,Price €,Cost £", "id,£,T(ºC)"]
)
def test_a_few_signs_and_accents_stay_western(tmp_path, header):
    assert names_of(opened(tmp_path, f"{header}\nA,1,2\nB,3,4\n".encode("cp1252"))) == header.split(",")


def test_oranges_types_may_stop_short_of_the_last_column(tmp_path):
    text = "a\tb\tk\textra\nc\tc\tx y\n\t\tclass\n" + "1.5\t~\tx\t7\n3\t4.5\ty\t8\n" * 20
    table = opened(tmp_path, text, "table.tab")
    assert (table.row_count, table.columns[1].missing, table.columns[2].hint) == (40, 20, "known")


def test_a_crossed_out_diagonal_is_nothing_to_check():
    rows = [
        [name, *("x" if a == b else str(abs(a - b) * 7) for b in range(9))]
        for a, name in enumerate("abcdefghi")
    ]
    table = read_pasted("\n".join(map(",".join, [["", *"abcdefghi"], *rows])))
    assert (table.row_count, table.notes) == (9, ())


@pytest.mark.parametrize(
    "scale",
    ["很不满意 不满意 一般 满意 非常满意", "Katılmıyorum Kararsızım Katılıyorum", "низкий средний высокий"],
)
def test_scales_in_other_languages_get_their_order(scale):
    table = read_pasted(
        "id,answer\n" + "".join(f"{at},{x}\n" for at, x in enumerate(scale.split()[::-1] * 5))
    )
    assert list(table.columns[1].levels) == scale.split()


def test_a_title_may_stand_straight_above_a_header_with_a_blank_corner():
    table = read_pasted("Sales 2024\n,a,b\n" + "".join(f"n{at},{at}.5,{at * at}\n" for at in range(20)))
    assert (names_of(table)[1:], table.row_count) == (["a", "b"], 20)
