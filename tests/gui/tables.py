"""Small made-up tables, of the forms that users bring."""

import numpy as np
import polars as pl


def subscribers(rows=240, seed=0):
    random = np.random.default_rng(seed)
    group = np.arange(rows) % 3
    months = (np.array([6, 30, 62])[group] + random.normal(0, 2, rows)).round().clip(1)
    monthly = (np.array([90, 25, 70])[group] + random.normal(0, 3, rows)).round(2)
    return pl.DataFrame(
        {
            "customerID": [f"{seed}{at:04}-AB" for at in range(rows)],
            "tenure": months.astype(int),
            "internet": np.array(["Fibre", "None", "DSL"])[group],
            "contract": np.array(["Monthly", "One year", "Two years"])[
                np.where(random.random(rows) < 0.1, 1, group)
            ],
            "support": np.where(random.random(rows) < np.array([0.05, 0.1, 0.95])[group], "Yes", "No"),
            "monthly": monthly,
            "Churn": np.where(random.random(rows) < np.array([0.6, 0.1, 0.05])[group], "Yes", "No"),
        }
    )


def purchases(customers=90):
    """Without a header: two IDs, a date as 19970101, items and dollars."""
    random, lines = np.random.default_rng(0), []
    for at in range(customers):
        count, last_month, price = [(1, 2, 12), (9, 12, 40), (4, 7, 90)][at % 3]
        for month in sorted([last_month, *random.integers(1, last_month + 1, count - 1)]):
            day, cost = random.integers(1, 28), price + random.uniform(-3, 3)
            lines.append(
                f" {7 * at + 4:05} {at + 1:04} 1997{month:02}{day:02} {random.integers(1, 4):2} {cost:7.2f}"
            )
    return "\n".join(lines) + "\n"


def survey(rows=150):
    """Five scales of three items from 1 to 6. The first item of each is reversed."""
    random, columns = np.random.default_rng(0), {}
    for place, scale in enumerate("ACENO"):
        level = np.where((np.arange(rows) + place) % 2, 5.0, 2.0)
        for item in (1, 2, 3):
            answers = (level + random.normal(0, 0.7, rows)).round().clip(1, 6)
            columns[f"{scale}{item}"] = 7 - answers if item == 1 else answers
    about = {"gender": (1, 3), "education": (1, 6), "age": (12, 70)}
    return pl.DataFrame(columns | {name: 1.0 * random.integers(*ends, rows) for name, ends in about.items()})


def genes(count=300, samples=24):
    """Genes in rows, under a row that describes the samples."""
    values = np.random.default_rng(0).normal(size=(count, samples))
    values[:40, ::2] += 4
    lines = [["", *(f"s{at}" for at in range(samples))], ["type", *["ALL", "AML"] * (samples // 2)]]
    lines += [[f"gene{at}", *(f"{value:.3f}" for value in row)] for at, row in enumerate(values)]
    return "\n".join(map(",".join, lines)) + "\n"
