"""The pages in the middle of the window: arrangements of plots and tables."""
