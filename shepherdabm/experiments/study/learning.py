"""The experiments that classify: families, the tuned tree, ablation, and the grid of windows."""

from time import perf_counter
from typing import Any

import numpy as np
import optuna
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import mutual_info_classif
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.tree import DecisionTreeClassifier

from shepherdabm.core.arrays import Array
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.study import paper
from shepherdabm.experiments.study.data import Dataset, Plan, Tables, rows, runs
from shepherdabm.markers import MARKER_NAMES, window_markers


class Protocols:
    """One training set and two test sets.

    As in the paper, the windows of one run of each scenario are shuffled and split 80 to 20. The
    second test set is every window of the unseen runs.
    """

    def __init__(self, data: Dataset) -> None:
        self.data = data
        train, test = train_test_split(np.flatnonzero(~data.unseen), test_size=0.2, random_state=0)
        self.features, self.labels = data.features[train], data.labels[train]
        self.tests = {"shuffled": test, "unseen": np.flatnonzero(data.unseen)}

    def scores(self, predict: Any, *, f1: bool = False) -> dict[str, float]:
        """Percent right under each protocol, beside the majority class and the built-in recogniser."""
        found, majority = {}, pd.Series(self.labels).mode()[0]
        for protocol, test in self.tests.items():
            true, said = self.data.labels[test], predict(self.data.features[test])
            found[protocol] = 100 * np.mean(said == true)
            if f1:
                found[f"{protocol}_f1"] = 100 * f1_score(true, said, average="macro")
            found[f"{protocol}_majority"] = 100 * np.mean(true == majority)
            found[f"{protocol}_built_in"] = 100 * np.mean(true == self.data.built_in[test])
        return found

    def tuned_tree(self, plan: Plan) -> tuple[DecisionTreeClassifier, dict[str, Any]]:
        """The best tree of a Bayesian search, and its settings and cross-validated accuracy."""
        folds = list(KFold(plan.n_folds, shuffle=True, random_state=0).split(self.labels))

        def accuracy(trial: optuna.Trial) -> float:
            tree = DecisionTreeClassifier(
                criterion=trial.suggest_categorical("criterion", ["gini", "entropy"]),
                min_samples_leaf=trial.suggest_int("min_samples_leaf", 1, 64, log=True),
                max_depth=trial.suggest_int("max_depth", 4, 48, log=True),
                max_features=trial.suggest_float("max_features", 0.2, 1),
                random_state=0,
            )
            shares = []
            for train, test in folds:
                tree.fit(self.features[train], self.labels[train])
                shares.append(tree.score(self.features[test], self.labels[test]))
                trial.report(float(np.mean(shares)), len(shares))
                if trial.should_prune():  # worse so far than most: its other folds are saved
                    raise optuna.TrialPruned
            return 100 * float(np.mean(shares))

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(n_startup_trials=max(plan.n_trials // 3, 2), seed=0)
        pruner = optuna.pruners.PercentilePruner(25, n_startup_trials=2, n_warmup_steps=2)
        search = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
        search.optimize(accuracy, plan.n_trials)
        tree = DecisionTreeClassifier(**search.best_params, random_state=0).fit(
            self.features, self.labels
        )
        return tree, {"cross_validated": search.best_value} | search.best_params


def families(plan: Plan) -> Tables:
    split = Protocols(rows(plan)["type"])

    def scaled(classifier: Any) -> Any:
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        return make_pipeline(
            imputer, QuantileTransformer(n_quantiles=200, random_state=0), classifier
        )

    classifiers = {
        "decision tree": DecisionTreeClassifier(random_state=0),
        "gradient boosting": HistGradientBoostingClassifier(random_state=0),
        "nearest neighbours": scaled(KNeighborsClassifier()),
        "linear discriminant": scaled(LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01)),
        "naive Bayes": scaled(GaussianNB()),
    }
    table = [
        {"family": name} | split.scores(classifier.fit(split.features, split.labels).predict)
        for name, classifier in classifiers.items()
    ]
    return {"families": pd.DataFrame(table)}


def tree_and_ablation(plan: Plan, n_markers: int) -> Tables:
    """Tune the tree on the first markers, then take each away by retraining and by imputing."""
    data = rows(plan)["type"]
    split = Protocols(data._replace(features=data.features[:, :n_markers]))
    tree, chosen = split.tuned_tree(plan)
    imputer = SimpleImputer(keep_empty_features=True).fit(split.features)
    every = list(range(1, n_markers + 1))

    information = mutual_info_classif(
        imputer.transform(split.features), split.labels, random_state=0
    )
    order = np.argsort(-information)
    needed = np.zeros(n_markers, bool)
    needed[order] = information[order].cumsum() - information[order] < 0.95 * information.sum()
    removals = {
        "nothing": [],
        paper.MI_95_ALONE: [number for number in every if number not in paper.MI_95],
        "all but our MI(95) set": [number for number in every if not needed[number - 1]],
        "centre of influence": list(paper.CENTRE_OF_INFLUENCE),
    } | {f"M{number}": [number] for number in every}

    table = []
    for name, numbers in removals.items():
        gone = np.isin(every, numbers)
        retrained = DecisionTreeClassifier(**tree.get_params()).fit(
            split.features[:, ~gone], split.labels
        )

        def without(features: Array, model: Any = retrained, gone: Array = gone) -> Array:
            return model.predict(features[:, ~gone])

        def imputed(features: Array, gone: Array = gone) -> Array:
            return tree.predict(np.where(gone, imputer.statistics_, features))

        for stage, predict in (("E1", without), ("E2", imputed)):
            table.append(
                {"markers": n_markers, "stage": stage, "removed": name}
                | split.scores(predict, f1=True)
            )
    about = {"markers": n_markers, "paper": paper.TREE_ACCURACY[n_markers]}
    shared = {
        "markers": n_markers,
        "marker": [f"M{number}" for number in every],
        "name": MARKER_NAMES[:n_markers],
        "bits": information / np.log(2),
        "in_our_set": needed,
        "in_the_papers_set": np.isin(every, paper.MI_95),
    }
    return {
        "tuned_tree": pd.DataFrame([about | split.scores(tree.predict) | chosen]),
        "ablation": pd.DataFrame(table),
        "mutual_information": pd.DataFrame(shared),
    }


def window_setting(plan: Plan, window: int, overlap: float) -> Tables:
    """One cell of the grid: a tuned tree for each task, and the time that the markers take."""
    cell, table = {"window": window, "overlap": overlap}, []
    for task, data in rows(plan, window, overlap).items():
        split = Protocols(data)
        tree, chosen = split.tuned_tree(plan)
        about = {"task": task} | cell | {"paper": paper.ACCURACY[task, window, overlap]}
        table.append(
            about | split.scores(tree.predict) | {"cross_validated": chosen["cross_validated"]}
        )

    times = []
    for run in (run for run in runs(plan) if run.repeat == 0):
        tracks = run.tracks
        assert tracks.dog is not None
        for end in Settings(window=window, overlap=overlap).window_ends(tracks.n_frames):
            frames, start = slice(end + 1 - window, end + 1), perf_counter()
            window_markers(tracks.sheep[frames], tracks.dog[frames], tracks.goal)
            times.append(cell | {"scenario": run.scenario, "ms": 1000 * (perf_counter() - start)})
    return {"windows": pd.DataFrame(table), "window_times": pd.DataFrame(times)}


def compute_time(times: pd.DataFrame) -> pd.DataFrame:
    cells = times.groupby(["window", "overlap"], sort=False)
    n_runs = cells["scenario"].nunique()
    table = pd.DataFrame(
        {"ms_per_window": cells["ms"].mean(), "ms_per_run": cells["ms"].sum() / n_runs}
    )
    table["proportional_time"] = table["ms_per_run"] / table["ms_per_window"]  # the paper's T / μ
    table["paper_ms_per_window"] = table.index.map(paper.MS_PER_WINDOW)
    return table.reset_index()


def trade_off(windows: pd.DataFrame, times: pd.DataFrame) -> pd.DataFrame:
    """The most accurate setting, and the one nearest to being both most accurate and cheapest."""

    def spell(row: Any) -> str:
        return f"{row[0]:g}, {row[1]:g}"

    table = []
    for task, cells in windows.merge(times).groupby("task", sort=False):
        settings = cells[["window", "overlap"]].to_numpy()
        row = {"task": task, "paper_most_accurate": spell(settings[cells["paper"].argmax()])}
        row["paper_trade_off"] = spell(paper.BEST_TRADE_OFF[task])
        for protocol in ("shuffled", "unseen"):
            costs = np.array([-cells[protocol], cells["proportional_time"]])
            shortfall = (costs.T - costs.min(axis=1)) / np.maximum(np.ptp(costs, axis=1), 1e-9)
            row[f"{protocol}_most_accurate"] = spell(settings[shortfall[:, 0].argmin()])
            row[f"{protocol}_trade_off"] = spell(settings[np.hypot(*shortfall.T).argmin()])
        table.append(row)
    return pd.DataFrame(table)
