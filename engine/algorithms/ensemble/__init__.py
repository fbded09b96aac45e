"""The shared parts of the ensemble methods: members, scores, selection or weights, and consensus."""
