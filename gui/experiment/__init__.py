"""The Experiment window: several methods on several data sets."""
