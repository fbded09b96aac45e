"""The release of the program, as `--version` and saved projects give it."""

VERSION = "1.0.0"
