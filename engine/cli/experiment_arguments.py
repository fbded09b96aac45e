"""The options of `cluster-studio experiment`."""

from argparse import ArgumentParser

from engine.cli.arguments import count_type, pair_type, path_type

DESCRIPTION = """\
Run several methods on several tables, repeatedly, and test the differences.
k is the number of known groups unless it is set."""

EXAMPLES = """\
examples:
  cluster-studio experiment iris.csv wine.csv --method kmeans --method evidence:size=20
  cluster-studio experiment tables/ --method fuzzy --vary m=1.5,2,3 --out runs.xlsx
  cluster-studio experiment half-done.cexperiment --out finished.cexperiment"""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sources",
        metavar="FILE",
        nargs="+",
        type=path_type,
        help="tables, folders of tables, projects, or one saved experiment to go on with",
    )
    add("--method", metavar="NAME[:KEY=VALUE,...]", action="append", default=[], help="may be repeated")
    add("--repeats", metavar="N", type=count_type, help="runs of each, with seeds from 0 (default: 10)")
    add(
        "--vary",
        metavar="KEY=A,B",
        type=pair_type,
        help="a setting; or noise or missing, as shares of the cells",
    )
    add("--same-members", action="store_true", help="every ensemble combines the members of the first")
    add("--known", metavar="COLUMN", help="the column of known groups (suggested unless given)")
    add(
        "--score",
        metavar="NAME",
        type=str.lower,
        help="nmi (default), ari, accuracy, f_measure, silhouette or seconds",
    )
    add(
        "--out",
        metavar="FILE",
        type=path_type,
        action="append",
        default=[],
        help="every run as .csv or .xlsx, the table as .tex, a report as .docx, .pdf or .html, "
        "or the experiment as .cexperiment; may be repeated",
    )
    add("--json", action="store_true", help="print one JSON object instead of the tables")
