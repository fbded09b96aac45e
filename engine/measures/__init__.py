"""Numbers that judge a partition, alone or against another."""
