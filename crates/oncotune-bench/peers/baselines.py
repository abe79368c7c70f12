"""scikit-learn's form of each learned classifier in the ClinVar paper's Table 1."""

from typing import Any

from numpy.typing import NDArray
from pool import start_pool
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, svm, tree
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from worker import Job

Array = NDArray[Any]


def fit_and_predict(threads: int, name: str, x: Array, y: Array, held_out: Array) -> Job:
    model = {
        # Its fastest booster, with the defaults of ours.
        "booster": ensemble.HistGradientBoostingClassifier(
            learning_rate=0.3, max_depth=6, max_leaf_nodes=None, l2_regularization=1, early_stopping=False
        ),
        "random_forest": ensemble.RandomForestClassifier(n_jobs=threads, random_state=0),
        "bagging": ensemble.BaggingClassifier(n_jobs=threads, random_state=0),
        "extra_trees": ensemble.ExtraTreesClassifier(n_jobs=threads, random_state=0),
        "extra_tree": tree.ExtraTreeClassifier(random_state=0),
        "adaboost": ensemble.AdaBoostClassifier(random_state=0),
        "cart": tree.DecisionTreeClassifier(random_state=0),
        "neighbours": KNeighborsClassifier(n_jobs=threads),
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "qda": discriminant_analysis.QuadraticDiscriminantAnalysis(),
        "linear_svm": svm.SVC(kernel="linear"),
        "rbf_svm": svm.SVC(),
        "nu_svm": svm.NuSVC(),
        "logistic": linear_model.LogisticRegression(),
        "perceptron": MLPClassifier(random_state=0),
        "bernoulli_bayes": naive_bayes.BernoulliNB(),
        "gaussian_bayes": naive_bayes.GaussianNB(),
    }[name]
    if name == "bagging":
        start_pool(threads)
    return Job(lambda: model.fit(x, y).predict(held_out))
