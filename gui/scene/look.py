"""How the user wants a figure to look."""

from dataclasses import dataclass

KEY_PLACES = {
    "": "Automatic",
    "right": "At the right",
    "below": "Below",
    "top left": "Inside, top left",
    "top right": "Inside, top right",
    "bottom left": "Inside, bottom left",
    "bottom right": "Inside, bottom right",
    "none": "None",
}


@dataclass(frozen=True)
class Look:
    title: str = ""
    x_name: str = ""
    y_name: str = ""
    """An empty name leaves the plot's own."""
    font_points: int = 8
    key_place: str = ""
    row_names: bool | None = None
    """None names the rows if they are few."""
    grey: bool = False
    """Shapes and numbers tell the clusters apart, in place of colours."""
    selection: bool = False
