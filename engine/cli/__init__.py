"""`cluster-studio run`: arguments -> Request -> Outcome -> files and a summary."""
