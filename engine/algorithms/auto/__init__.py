"""Auto: make unlike candidates, judge them without labels, and extend the best to every row."""
