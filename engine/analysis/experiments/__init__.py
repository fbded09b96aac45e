"""Several methods on several data sets, repeated, with tests of the differences."""
