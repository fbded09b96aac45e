"""The list of methods. Each is a module here that holds a `METHOD`, loaded when first asked for."""

from importlib import import_module

from engine.declaration import Method
from engine.errors import InputError

METHOD_GROUPS = {
    "Automatic": ("auto",),
    "Single methods": (
        "kmeans",
        "fuzzy",
        "medoids",
        "hierarchical",
        "dbscan",
        "hdbscan",
        "mixture",
        "latent",
        "spectral",
    ),
    "Ensembles": ("dependability", "evidence", "stability", "selective", "validated", "crowd", "graph"),
}
METHOD_NAMES = tuple(name for names in METHOD_GROUPS.values() for name in names)
DEFAULT_METHOD = METHOD_NAMES[0]


def get_method(name: str) -> Method:
    if name not in METHOD_NAMES:
        raise InputError(f"There is no method {name!r}. Choose one of: {', '.join(METHOD_NAMES)}.")
    method: Method = import_module(f"{__name__}.{name}").METHOD
    return method
