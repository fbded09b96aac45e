"""Qt set-up, the theme and preferences."""
