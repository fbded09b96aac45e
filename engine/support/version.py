"""The release of the program, as `--version` and saved projects give it."""

VERSION = "2.1.0"
