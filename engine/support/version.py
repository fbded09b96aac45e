"""The release of the program, as `--version` and saved projects give it."""

VERSION = "2.0.0"
