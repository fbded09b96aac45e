"""Every view. A new one is a file with its plot or table, and a line here."""

from engine.analysis import consensus_k, ensemble_numbers, frames, latent_numbers, tree_numbers
from gui.scene import heat, latent_grids, numbers, profile_grids, run_grids, stability
from gui.scene.consensus_grid import consensus_grid
from gui.scene.plane import run_plane
from gui.scene.view import View, Worked

_NO_CLUSTERS = "it needs a run with clusters"
_ONE_CLUSTER = "it needs two clusters or more"
_NO_CLASSES = "it needs latent classes"
_NO_TREE = "this method builds no tree"
_FEW_ROWS = "it needs features and 10 rows or more"
_NO_ENSEMBLE = "it needs an ensemble method that has this step"
_NO_SUGGESTION = "it needs Suggest, in the window"
_NO_PAIR = "it needs two runs, in the window"

SWEEP_TITLES = {
    "elbow": "Elbow",
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "stability": "Stability",
    "xie_beni": "Xie-Beni",
    "bic": "BIC",
}

_ALL = (
    View(
        "scatter",
        "Scatter plot",
        "Overview",
        plot="gui.plots.scatter:ScatterPlot",
        numbers=numbers.plane_frame,
        caption="Each row is a point, in the colour of its cluster.",
        height_mm=95,
    ),
    View(
        "umap",
        "UMAP",
        plot="gui.plots.scatter:ProjectionPlot",
        work=lambda run, _: run_plane(run, "umap"),
        numbers=lambda run: numbers.plane_frame(run, "umap"),
    ),
    View(
        "biplot",
        "Biplot",
        plot="gui.plots.scatter:ProjectionPlot",
        work=lambda run, _: run_plane(run, "biplot"),
    ),
    View(
        "loadings", "Loadings", numbers=numbers.loading_frame, lacking="a table of distances has no features"
    ),
    View("clusters", "Clusters", table=run_grids.cluster_grid),
    View(
        "profiles",
        "What sets the clusters apart",
        "Profiles",
        plot="gui.plots.profiles:ProfilePlot",
        table=profile_grids.profile_grid,
        numbers=frames.profile_frame,
        lacking=_NO_CLUSTERS,
    ),
    View(
        "distribution",
        "One column by cluster",
        "Profiles",
        plot="gui.plots.profiles:DistributionPlot",
        lacking=_NO_CLUSTERS,
        caption="One column by cluster.",
        height_mm=60,
    ),
    View(
        "rules",
        "Rules",
        "Profiles",
        table=profile_grids.rule_grid,
        numbers=frames.rule_frame,
        lacking="it needs 2 to 30 clusters that columns tell apart",
        caption="A short rule for each cluster.",
    ),
    View(
        "markers",
        "Columns that mark each cluster",
        table=profile_grids.marker_grid,
        numbers=frames.marker_frame,
        lacking="it needs a table with 50 columns of numbers or more",
        caption="The columns that mark each cluster.",
    ),
    View(
        "examples",
        "Typical and borderline rows",
        table=profile_grids.example_grid,
        lacking=_NO_CLUSTERS,
        caption="Typical and borderline rows.",
    ),
    View(
        "classes",
        "Answers by class",
        "Classes",
        table=latent_grids.answer_grid,
        numbers=latent_numbers.answer_frame,
        lacking=_NO_CLASSES,
        caption="The chance of each answer in each class.",
    ),
    View(
        "class-fits",
        "Fit of each number of classes",
        "Classes",
        work=latent_grids.fits_of,
        table=latent_grids.fit_grid,
        numbers=latent_numbers.fit_frame,
        lacking=_NO_CLASSES,
        caption="The fit of each number of classes.",
    ),
    View(
        "heatmap",
        "Clustered heatmap",
        "Heatmap",
        plot="gui.plots.heatmap:HeatmapPlot",
        work=heat.heat_of,
        numbers=heat.heat_frame,
        caption="Like rows and like features lie side by side. The strips show each row's cluster.",
        height_mm=180,
    ),
    View(
        "silhouette",
        "Silhouette plot",
        "Quality",
        plot="gui.plots.silhouette:SilhouettePlot",
        numbers=numbers.silhouette_frame,
        lacking="the silhouette is not defined for this result",
        caption="Near 1, a row sits well inside its cluster; below 0, it is nearer to another.",
    ),
    View(
        "firmness",
        "Firmness of rows",
        "Quality",
        plot="gui.plots.silhouette:FirmnessPlot",
        work=stability.with_stability,
        numbers=stability.firmness_frame,
        lacking=_ONE_CLUSTER,
    ),
    View(
        "cluster-stability",
        "Stability in resamples",
        "Quality",
        work=stability.with_stability,
        table=stability.stability_grid,
        lacking=_ONE_CLUSTER,
    ),
    View("scores", "Scores", "Quality", table=run_grids.score_grid, caption="Scores."),
    View(
        "known",
        "Known groups against clusters",
        "Quality",
        table=run_grids.known_grid,
        caption="Known groups against clusters.",
        lacking="it needs a column of known groups",
    ),
    View(
        "membership",
        "Membership",
        "Overview",
        plot="gui.plots.membership:MembershipPlot",
        numbers=numbers.membership_frame,
        lacking="this method gives no memberships",
        caption="How strongly each row belongs to each cluster.",
        height_mm=60,
    ),
    View(
        "dendrogram",
        "Dendrogram",
        "Overview",
        plot="gui.plots.dendrogram:DendrogramPlot",
        numbers=tree_numbers.merge_frame,
        texts={".nwk": tree_numbers.newick},
        lacking=_NO_TREE,
        caption="The tree of merges. The dashed line is the cut.",
    ),
    View(
        "cophenetic",
        "",
        "Overview",
        work=lambda run, _: tree_numbers.cophenetic(run),
        numbers=numbers.cophenetic_frame,
        lacking=_NO_TREE,
    ),
    View(
        "coassociation",
        "Co-association",
        "Ensemble",
        plot="gui.plots.ensemble:CoassociationPlot",
        numbers=ensemble_numbers.coassociation_frame,
        work=numbers.coassociation_rows,
        lacking=_NO_ENSEMBLE,
        caption="The share of the ensemble's members that put two rows together.",
        height_mm=95,
    ),
    View(
        "members",
        "Members",
        "Ensemble",
        plot="gui.plots.ensemble:MemberPlot",
        numbers=ensemble_numbers.member_frame,
        lacking=_NO_ENSEMBLE,
    ),
    View("member-labels", "Members' labels", numbers=ensemble_numbers.label_frame, lacking=_NO_ENSEMBLE),
    View(
        "weights",
        "Cluster weights",
        "Ensemble",
        plot="gui.plots.ensemble:WeightPlot",
        numbers=ensemble_numbers.cluster_frame,
        lacking=_NO_ENSEMBLE,
    ),
    View(
        "lifetimes",
        "Lifetime of each k",
        "Ensemble",
        plot="gui.plots.ensemble:LifetimePlot",
        numbers=numbers.lifetime_frame,
        lacking=_NO_ENSEMBLE,
    ),
    *(
        View(f"k-{score}", title, "Choose", plot="gui.plots.choice:SweepPlot", lacking=_NO_SUGGESTION)
        for score, title in SWEEP_TITLES.items()
    ),
    View(
        "consensus",
        "Consensus matrices",
        "Consensus",
        plot="gui.plots.consensus:ConsensusMatrixPlot",
        work=consensus_k.consensus_of,
        numbers=consensus_k.consensus_frame,
        lacking=_FEW_ROWS,
        height_mm=110,
    ),
    View(
        "consensus-curves",
        "Cumulative consensus",
        "Consensus",
        plot="gui.plots.consensus:ConsensusCurvePlot",
        work=consensus_k.consensus_of,
        numbers=consensus_k.curve_frame,
        lacking=_FEW_ROWS,
    ),
    View(
        "consensus-scores",
        "Ambiguous pairs",
        "Consensus",
        table=consensus_grid,
        work=consensus_k.consensus_of,
        numbers=consensus_k.consensus_frame,
        lacking=_FEW_ROWS,
    ),
    View(
        "epsilon", "Sorted distances", "Choose", plot="gui.plots.choice:EpsilonPlot", lacking=_NO_SUGGESTION
    ),
    View("this-run", "This run", "Compare", plot="gui.plots.compared:ThisRunPlot", lacking=_NO_PAIR),
    View("other-run", "The other run", "Compare", plot="gui.plots.compared:OtherRunPlot", lacking=_NO_PAIR),
)

VIEWS = {view.name: view for view in _ALL}


def answered(view: View, done: Worked) -> dict[str, Worked]:
    """Views that name the same work share its answer."""
    return {name: done for name, other in VIEWS.items() if other.work is view.work}


def run_views() -> dict[str, View]:
    """Those that need nothing but one run, and so can be had without the window."""
    return {name: view for name, view in VIEWS.items() if view.lacking not in (_NO_SUGGESTION, _NO_PAIR)}
