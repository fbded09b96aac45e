"""The public labelled sets, and their fixed split into a part for tuning Auto and a part left untouched."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class LabelledSet:
    path: Path
    kind: str
    tuning: bool
    published: dict

    @property
    def name(self):
        return self.published["name"]

    @property
    def family(self):
        return "real" if self.kind == "real" else self.name.split("_")[0]

    def load(self):
        """Z-scored columns, without constant ones, and the labels, in which 0 is noise."""
        table = np.loadtxt(self.path, delimiter=",", skiprows=1)
        features = table[:, :-1][:, np.ptp(table[:, :-1], axis=0) > 0]
        return np.ascontiguousarray((features - features.mean(0)) / features.std(0)), table[:, -1].astype(int)


def series_of(name):
    """Variants of one set, such as donut1 to donut3, share a series and so a side of the split."""
    return re.match(r"[a-z]+_\d*[a-z]+", name).group()


def labelled_sets(folder):
    """Series go to the two sides in turn, in alphabetical order within each kind."""
    with (Path(folder) / "INDEX.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    series = sorted({(row["kind"], series_of(row["name"])) for row in rows})
    tuning = set(series[::2])
    return [
        LabelledSet(
            next(Path(folder).glob(f"{row['name']}.csv*")),
            row["kind"],
            (row["kind"], series_of(row["name"])) in tuning,
            row,
        )
        for row in rows
    ]


def raw_tables(folder):
    """The real tables as their owners saved them. Every third by name is set aside from tuning."""
    with (Path(folder) / "INDEX.tsv").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file, delimiter="\t"), key=lambda row: row["name"])
    return [
        LabelledSet(Path(folder) / f"{row['name']}.csv", row["kind"], place % 3 != 2, row)
        for place, row in enumerate(rows)
    ]
