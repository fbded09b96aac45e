"""What the views show, worked out without Qt so that it can be done off the main thread."""
