"""Project files: the data, settings and runs in one zip, which reopens without the source file."""

from engine.project.contents import SUFFIX, Project
from engine.project.loading import load_project
from engine.project.saving import save_project

__all__ = ["SUFFIX", "Project", "load_project", "save_project"]
