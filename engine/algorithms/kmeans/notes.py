"""Notes that the methods which search for k clusters step by step have in common."""

from engine.support.notes import Note, Remedy
from engine.support.wording import counted


def fewer_clusters(found: int, k: int) -> Note:
    return Note(
        f"Only {found:,} of the {k:,} clusters have rows of their own. Try a smaller k.",
        "fewer_clusters",
        "check",
        values={"found": found, "k": k},
        remedies=[Remedy(f"Use k = {found:,}", settings={"k": found})],
    )


def unsettled(subject: str, max_iter: int, unit: str) -> Note:
    """`subject` begins the sentence, and `unit` is what `max_iter` counts."""
    return Note(
        f"{subject} after {counted(max_iter, unit)}. Raise Most {unit}s to let the search settle.",
        "not_converged",
        "check",
        values={"max_iter": max_iter},
        remedies=[Remedy(f"Allow more {unit}s", settings={"max_iter": min(10 * max_iter, 100_000)})],
    )
