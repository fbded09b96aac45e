"""The works that the centre methods, the mixtures and the ensembles follow."""

LLOYD = (
    "Lloyd, S. P. (1982). Least squares quantization in PCM. IEEE Transactions on Information Theory, 28(2), "
    "129-137."
)
ARTHUR = (
    "Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful seeding. Proceedings of "
    "the 18th ACM-SIAM Symposium on Discrete Algorithms, 1027-1035."
)
HARTIGAN = (
    "Hartigan, J. A. and Wong, M. A. (1979). Algorithm AS 136: a k-means clustering algorithm. Applied "
    "Statistics, 28(1), 100-108."
)
BEZDEK = (
    "Bezdek, J. C. (1981). Pattern Recognition with Fuzzy Objective Function Algorithms. Plenum Press, "
    "New York."
)
DEMPSTER = (
    "Dempster, A. P., Laird, N. M. and Rubin, D. B. (1977). Maximum likelihood from incomplete data via the "
    "EM algorithm. Journal of the Royal Statistical Society B, 39(1), 1-38."
)
SCHWARZ = "Schwarz, G. (1978). Estimating the dimension of a model. Annals of Statistics, 6(2), 461-464."
GOODMAN = (
    "Goodman, L. A. (1974). Exploratory latent structure analysis using both identifiable and unidentifiable "
    "models. Biometrika, 61(2), 215-231."
)
BIERNACKI = (
    "Biernacki, C., Celeux, G. and Govaert, G. (2003). Choosing starting values for the EM algorithm for "
    "getting the highest likelihood in multivariate Gaussian mixture models. Computational Statistics and "
    "Data Analysis, 41(3-4), 561-575."
)
VARADHAN = (
    "Varadhan, R. and Roland, C. (2008). Simple and globally convergent methods for accelerating the "
    "convergence of any EM algorithm. Scandinavian Journal of Statistics, 35(2), 335-353."
)
FRED = (
    "Fred, A. L. N. and Jain, A. K. (2005). Combining multiple clusterings using evidence accumulation. IEEE "
    "Transactions on Pattern Analysis and Machine Intelligence, 27(6), 835-850."
)
HUANG = (
    "Huang, D., Wang, C.-D. and Lai, J.-H. (2018). Locally weighted ensemble clustering. IEEE Transactions "
    "on Cybernetics, 48(5), 1460-1473."
)
NAJAFI = (
    "Najafi, F., Parvin, H., Mirzaie, K., Nejatian, S. and Rezaie, V. (2020). Dependability-based cluster "
    "weighting in clustering ensemble. Statistical Analysis and Data Mining, 13(2). doi:10.1002/sam.11451."
)
STREHL = (
    "Strehl, A. and Ghosh, J. (2002). Cluster ensembles: a knowledge reuse framework for combining multiple "
    "partitions. Journal of Machine Learning Research, 3, 583-617."
)
FERN = (
    "Fern, X. Z. and Brodley, C. E. (2004). Solving cluster ensemble problems by bipartite graph "
    "partitioning. Proceedings of the 21st International Conference on Machine Learning, 36."
)
NALDI = (
    "Naldi, M. C., Carvalho, A. C. and Campello, R. J. (2013). Cluster ensemble selection based on relative "
    "validity indexes. Data Mining and Knowledge Discovery. doi:10.1007/s10618-012-0290-x."
)
ALIZADEH_STABILITY = (
    "Alizadeh, H., Minaei-Bidgoli, B. and Parvin, H. (2014). Cluster ensemble selection based on a new "
    "cluster stability measure. Intelligent Data Analysis. doi:10.3233/IDA-140647."
)
ALIZADEH_CROWDS = (
    "Alizadeh, H., Yousefnezhad, M. and Minaei-Bidgoli, B. (2015). Wisdom of Crowds cluster ensemble. "
    "Intelligent Data Analysis. doi:10.3233/IDA-150728."
)
LIU = (
    "Liu, L. and Fan, X. (2012). A new selective clustering ensemble algorithm. Proceedings of the Ninth "
    "IEEE International Conference on e-Business Engineering. doi:10.1109/ICEBE.2012.17."
)


def cited(*works: str) -> str:
    return " ".join(works)
