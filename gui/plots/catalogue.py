"""Every plot, by the name that `--figure` takes."""

from gui.plots.choice import SWEEP_PLOTS, EpsilonPlot
from gui.plots.compared import OtherRunPlot, ThisRunPlot
from gui.plots.dendrogram import DendrogramPlot
from gui.plots.ensemble import CoassociationPlot, LifetimePlot, MemberPlot, WeightPlot
from gui.plots.membership import MembershipPlot
from gui.plots.plot import Plot
from gui.plots.profiles import DistributionPlot, ProfilePlot
from gui.plots.scatter import ScatterPlot
from gui.plots.silhouette import SilhouettePlot

RUN_PLOTS: dict[str, type[Plot]] = {
    "scatter": ScatterPlot,
    "profiles": ProfilePlot,
    "distribution": DistributionPlot,
    "silhouette": SilhouettePlot,
    "membership": MembershipPlot,
    "dendrogram": DendrogramPlot,
    "coassociation": CoassociationPlot,
    "members": MemberPlot,
    "weights": WeightPlot,
    "lifetimes": LifetimePlot,
}
"""Those that need nothing but one run."""

ALL_PLOTS: tuple[type[Plot], ...] = (
    *RUN_PLOTS.values(),
    *SWEEP_PLOTS.values(),
    EpsilonPlot,
    ThisRunPlot,
    OtherRunPlot,
)
