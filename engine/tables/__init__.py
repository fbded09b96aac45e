"""A file in, as a Table of its original cells; the same cells out again, with labels."""
