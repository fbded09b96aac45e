"""From a Table to the matrix that is clustered: roles, missing values, scaling."""
