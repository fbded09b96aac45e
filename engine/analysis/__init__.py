"""What a clustering means: scores, profiles, projections, the choice of k and comparisons."""
