"""Trees of clusters: building them, and reading groups from them."""
