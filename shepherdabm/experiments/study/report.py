"""The study's report. Every verdict in it is worked out from the tables."""

import numpy as np
import pandas as pd
from scipy import stats

from shepherdabm.experiments.study import figures, paper
from shepherdabm.experiments.study.data import FULL, Plan, Tables
from shepherdabm.experiments.study.describing import FIRST_STUDY
from shepherdabm.plots.document import Document

OTHER_SIMULATOR = (
    "Our sheep have Strömbom's noise and the authors' have none, their dog clusters the flock in "
    "another way, and several markers are defined differently here."
)


def compose(tables: Tables, plan: Plan) -> Document:
    page = Document("Swarm Analytics, repeated with shepherdabm")
    if plan != FULL:
        page.text(
            "This is the quick version. Its runs are short and its searches small, so its figures are rough."
        )
    page.text(
        "The experiments of Hepworth et al. (arXiv 2208.12386), with 20 sheep in the paddock and runs "
        f"cut at {plan.n_steps:,} steps. Nothing was tuned toward the paper's figures. Accuracies are in percent.",
        "“Shuffled” is the paper's protocol: one run of each scenario, whose windows are shuffled and "
        "split 80 to 20. Overlapping windows of one sheep then lie on both sides of the split. “Unseen” "
        f"tests the same classifier on every window of {11 * plan.n_unseen} new runs.",
        "“Majority” always gives the commonest training label. “Built in” is shepherdabm's own "
        "recogniser, which was trained on none of these runs. It has two advantages, memory and the "
        "world's constants, and one handicap: each “unknown” counts as wrong, even for a sheep that "
        "has not yet met the dog.",
    )
    for section in (_footprints, _classifiers, _ablation, _windows, _interaction, _success):
        section(page, tables, plan)
    return page


def _verdict(agrees: bool, reason: str = OTHER_SIMULATOR) -> str:
    return (
        "This agrees with the paper."
        if agrees
        else f"This disagrees with the paper. The likely reason: {reason[0].lower()}{reason[1:]}"
    )


def _footprints(page: Document, tables: Tables, plan: Plan) -> None:
    by_marker, by_sheep = tables["across_sheep"], tables["across_markers"]
    n_markers, n_sheep = (
        (table["p"] < 0.05).sum() for table in (by_marker[:FIRST_STUDY], by_sheep)
    )
    page.heading("1. Marker footprints")
    page.figure(
        figures.footprints(tables["footprints"]),
        "One run of S1: two markers for every sheep, and two sheep's markers scaled from 0 to 1. White is undefined.",
    )
    page.text(
        f"By Kruskal-Wallis at p < 0.05, the sheep differ in {n_markers} of the first 23 markers (the paper: "
        f"{paper.N_MARKERS_THAT_DIFFER}), and the markers differ from one another for {n_sheep} of 20 sheep (the paper: 20). "
        + _verdict(abs(n_markers - paper.N_MARKERS_THAT_DIFFER) <= 2 and n_sheep == 20),
        "H grows with the length of a run, and sheep 3 and 15 are not the paper's, so only the verdicts "
        "compare. Overlapping windows are not independent, so p is too small, here and in the paper.",
    )
    page.table(by_marker.dropna(subset="paper_H"))
    page.table(by_sheep.dropna(subset="paper_H"))
    page.table(by_marker, "Across sheep, for every marker")
    page.table(by_sheep, "Across markers, for every sheep")


def _classifiers(page: Document, tables: Tables, plan: Plan) -> None:
    families, trees = tables["families"], tables["tuned_tree"]
    full = trees.set_index("markers").loc[42]
    page.heading("2. Classifiers of sheep type")
    page.text(
        "The paper compared five families without naming them, and chose the decision tree for being "
        "quick and readable. These five have their default settings, on all 42 markers at window 20. On "
        f"unseen runs the best is {families.set_index('family')['unseen'].idxmax()}."
    )
    page.table(families)
    page.text(
        f"The tree was then tuned by Bayesian search (Optuna's TPE, {plan.n_trials} trials, {plan.n_folds}-fold "
        "cross-validation, with poor trials stopped early). With 42 markers it gets "
        f"{full['shuffled']:.1f} under the paper's protocol, against the paper's {full['paper']}. "
        + _verdict(abs(full["shuffled"] - full["paper"]) <= 3),
        f"On unseen runs the same tree gets {full['unseen']:.1f}. The difference of "
        f"{full['shuffled'] - full['unseen']:.1f} points is what the paper's protocol owes to testing on the runs it trained on.",
    )
    page.table(trees.loc[:, :"cross_validated"])
    page.table(
        trees.drop(columns=trees.loc[:, "paper":"cross_validated"].columns),
        "The settings that were chosen",
    )


def _ablation(page: Document, tables: Tables, plan: Plan) -> None:
    table = tables["ablation"]
    first = table[table["markers"] == FIRST_STUDY]
    change = first.pivot(index="removed", columns="stage", values="shuffled")
    change -= change.loc["nothing"]
    single, cut = (
        change.filter(regex=r"^M\d", axis=0),
        change.loc[paper.MI_95_ALONE, "E1"],
    )
    unseen = first.query("stage == 'E1'").set_index("removed")["unseen"]
    information = tables["mutual_information"].query("markers == @FIRST_STUDY")
    ours = information.loc[information["in_our_set"], "marker"]
    page.heading("3. Ablation")
    page.figure(figures.ablation(first), "Change in the accuracy of the tuned tree on M1 to M23.")
    page.text(
        "The comparison is with the findings in the paper's text, not with the cells of its Tables 7 and 8.",
        "It finds that retraining without one marker (E1) mostly costs little. Under its protocol our median "
        f"change is {single['E1'].median():+.1f} points, and the worst is {single['E1'].min():+.1f}, for {single['E1'].idxmin()}. "
        + _verdict(single["E1"].median() > -2),
        f"It finds that keeping only its MI(95) set costs much. Our change is {cut:+.1f} points. "
        + _verdict(cut < -3)
        + f" On unseen runs the change is {unseen[paper.MI_95_ALONE] - unseen['nothing']:+.1f}.",
        "It finds more variation when a marker is replaced by its mean (E2). The standard deviation of "
        f"our changes is {single['E2'].std():.1f} points, against {single['E1'].std():.1f} for E1. "
        + _verdict(single["E2"].std() > single["E1"].std()),
        f"Our own MI(95) set is {', '.join(ours)}: the fewest markers that hold 95% of the summed mutual "
        f"information with the type. It shares {(information['in_our_set'] & information['in_the_papers_set']).sum()} "
        f"of the paper's {len(paper.MI_95)}, whose rule for choosing them its text does not give in full.",
    )
    brief = [
        "markers",
        "stage",
        "removed",
        "shuffled",
        "unseen",
        "shuffled_f1",
        "unseen_f1",
        "unseen_majority",
        "unseen_built_in",
    ]
    page.table(
        table.loc[~table["removed"].str.match(r"M\d"), brief].sort_values(
            ["markers", "stage"], kind="stable"
        )
    )
    page.table(table, "Every marker, with 23 and with 42")


def _windows(page: Document, tables: Tables, plan: Plan) -> None:
    table, times = tables["windows"], tables["compute_time"]
    page.heading("4. Windows and overlaps")
    page.figure(
        figures.windows(table.merge(times)),
        "Above: overlaps of 0.75 (solid), 0.5 (dashed) and 0.25 (dotted). Below: accuracy against cost.",
    )
    for task, rows in table.groupby("task", sort=False):
        means = rows[["paper", "shuffled", "unseen", "unseen_majority", "unseen_built_in"]].mean()
        page.text(
            "Recognising {}, over the 15 settings: the paper has {:.1f} on average, and we have {:.1f} under its protocol "
            "and {:.1f} on unseen runs, where the majority class has {:.1f} and the built-in recogniser {:.1f}. ".format(
                {"type": "each sheep's type", "scenario": "the scenario", "mixed": "mixed or not"}[
                    task
                ],
                *means,
            )
            + _verdict(
                abs(means["shuffled"] - means["paper"]) <= 3,
                "Under its protocol a score mostly says how well a tree remembers eleven particular runs, "
                f"which depends on the runs. {OTHER_SIMULATOR}",
            )
        )
        page.table(rows.drop(columns="task"), f"All 15 settings for {task}")
    groups = [rows["ms"] for _, rows in tables["window_times"].groupby(["window", "overlap"])]
    test, n_windows = stats.f_oneway(*groups), sum(map(len, groups))
    page.text(
        "Markers were timed a window at a time, with other experiments on the other cores. Between settings, "
        f"F({len(groups) - 1}, {n_windows - len(groups)}) = {test.statistic:,.0f} and p = {test.pvalue:.2g} "
        f"(the paper: {paper.TIMES_ANOVA}). The paper's times are from the authors' machine."
    )
    page.table(times)
    page.text(
        "The best trade-off is the window and overlap nearest to the ideal of highest accuracy at least "
        "proportional time, with both scaled from 0 to 1. The paper states no rule for its choice. With long "
        "windows the shuffled test set of flocks has only a few dozen rows, so chance moves these choices."
    )
    page.table(tables["trade_off"])


def _interaction(page: Document, tables: Tables, plan: Plan) -> None:
    table = tables["anovas"]
    page.heading("5. Association and attention points")
    page.figure(
        figures.interaction(tables["interaction"].query("repeat == 0")),
        "Each dot is a sheep. η is 0.5, and k is the true number of types, but at least 2.",
    )
    reasons = {
        "association, by sheep": "It groups sheep by their number. Ours are numbered by type, but a number is "
        "another type in each scenario, and within a type it means nothing.",
        "attention, by scenario": "Scenarios differ in how many sheep stand still or are pinned to the fence, "
        "which changes how few hold half of the interaction.",
    }
    for row in table.dropna(subset="paper_F").itertuples():
        page.text(
            f"{row.test.capitalize()}: F({row.degrees}) = {row.F:.2f}, p = {row.p:.2g}, against the paper's "
            f"F({row.paper_degrees}) = {row.paper_F}. "
            + _verdict(
                (row.p < 0.05) == row.paper_significant, reasons.get(row.test, OTHER_SIMULATOR)
            )
        )
    page.table(table)


def _success(page: Document, tables: Tables, plan: Plan) -> None:
    table = tables["success_map"].sort_values(["n_sheep", "n_neighbours"])
    covered = table[table["n_sheep"].between(31, 100)]
    many = covered[covered["n_neighbours"] >= 0.53 * covered["n_sheep"]]
    few = covered[covered["n_neighbours"] < 3 * np.log(covered["n_sheep"])]

    def totals(rows: pd.DataFrame) -> tuple[int, int]:
        return rows["successes"].sum(), rows["runs"].sum()

    page.heading("6. Strömbom's success map")
    page.figure(
        figures.success_map(table),
        f"Classic sheep in the open field, {plan.n_map_seeds} seeds a cell, up to 8,000 steps.",
    )
    page.text(
        "For N from 31 to 100, Strömbom et al. (2014) report success every time for n ≥ 0.53 N, and very "
        "rarely for n < 3 log N. We have {} of {} runs in the first case, and {} of {} in the second. ".format(
            *totals(many), *totals(few)
        )
        + _verdict(
            np.divide(*totals(many)) >= 0.95 and np.divide(*totals(few)) <= 0.15,
            "The boundary is gradual: near n = 3 log N the flock splits, yet the dog often gathers it within the limit.",
        )
    )
    page.table(table, "Every cell")
