"""Notes on a number of clusters that was chosen for the user. A new cut of the tree drops them."""

from engine.support.notes import Note


def chosen_k(k: int, reason: str, advice: str = "") -> Note:
    return Note(f"Clusters (k) was set to {k:,}, {reason}. {advice}".strip(), "chosen_k", values={"k": k})


def k_at_limit(k: int) -> Note:
    return Note(
        f"{k:,} is the most clusters that were tried, so there may be more. Set a larger k to see.",
        "k_at_limit",
        "check",
        values={"k": k},
    )


def is_about_k(note: Note) -> bool:
    return note.code in ("chosen_k", "k_at_limit", "tied_cut")
