"""Made-up tables that have no groups, of the kinds that tempt a program to claim some."""

import numpy as np
import polars as pl


def _correlated(random, rows, columns):
    loadings = random.normal(size=(int(random.integers(1, 3)), columns)) * random.uniform(0.5, 1.3)
    scores = random.normal(size=(rows, len(loadings))) @ loadings + random.normal(size=(rows, columns))
    return scores / np.sqrt(1 + (loadings**2).sum(axis=0))


def _categories(random, rows, columns):
    shares = (random.dirichlet(np.full(random.integers(2, 7), 3.0)) for _ in range(columns))
    return [np.array(list("abcdef"))[random.choice(len(each), rows, p=each)] for each in shares]


def _mixed(random, rows, columns):
    amounts = np.exp(_correlated(random, rows, max(2, columns // 2))).round(2)
    return [*amounts.T, *_categories(random, rows, max(1, columns // 2))]


KINDS = {
    "bell": lambda r, n, d: _correlated(r, n, d).T,
    "even": lambda r, n, d: r.random((d, n)),
    "skewed": lambda r, n, d: np.exp(r.uniform(0.5, 1.5, d) * _correlated(r, n, d)).T,
    "sums of skewed": lambda r, n, d: r.random((d, d)) @ r.exponential(size=(d, n)),
    "often zero": lambda r, n, d: (r.lognormal(3, 1, (d, n)) * (r.random((d, n)) < 0.7)).round(2),
    "heavy tails": lambda r, n, d: r.standard_t(r.uniform(1.5, 4), (d, n)),
    "shared heavy tails": lambda r, n, d: _correlated(r, n, d).T / np.sqrt(r.chisquare(3, n) / 3),
    "counts": lambda r, n, d: r.poisson(r.uniform(0.3, 6, (d, 1)), (d, n)),
    "correlated counts": lambda r, n, d: r.poisson(r.uniform(0.5, 5, (d, 1)) * r.gamma(2, 0.5, n)),
    "ratings": lambda r, n, d: r.integers(1, 6, (d, n)),
    "correlated ratings": lambda r, n, d: np.clip(np.round(3.4 + 1.3 * _correlated(r, n, d)), 1, 5).T,
    "ticks": lambda r, n, d: 1 * (r.random((d, n)) < r.uniform(0.1, 0.6, (d, 1))),
    "correlated ticks": lambda r, n, d: 1 * (_correlated(r, n, d) > r.uniform(-0.5, 1, d)).T,
    "categories": _categories,
    "mixed": _mixed,
}


def ungrouped_tables(count, seed=0):
    """Each kind in turn, as (kind, frame), with 60 to 3,000 rows and 2 to 25 columns."""
    for place in range(count):
        random, kind = np.random.default_rng([seed, place]), list(KINDS)[place % len(KINDS)]
        rows, columns = random.choice([60, 150, 400, 1000, 3000]), random.choice([2, 3, 4, 6, 10, 25])
        values = KINDS[kind](random, int(rows), int(columns))
        yield kind, pl.DataFrame({f"v{index + 1}": column for index, column in enumerate(values)})
