"""Each task and command as one would write it with the usual libraries: plain.py NAME ARGUMENT...

Where matminer, shap or lolopy would take minutes, a sample is timed, and the seconds that the rest
would take are printed after the word `unspent`.
"""

import sys
import time

import matplotlib.pyplot as plt
import mlflow
import numpy as np
import pandas as pd


def on_a_sample(function, rows, most):
    started = time.perf_counter()
    outcome = function(rows[:most])
    print("unspent", (time.perf_counter() - started) * max(len(rows) / most - 1, 0))
    return outcome


def features(formulas):
    """Time matminer, and go on with labrun's equal table, whose own time is given back."""
    from notebook import featurize

    featurize(formulas[:2], 1)
    on_a_sample(featurize, list(formulas), 2000)
    started = time.perf_counter()
    from labrun.materials.featurizer import FormulaFeaturizer

    table = FormulaFeaturizer(final_y_is_yttrium=True, on_error="nan").transform(formulas)
    print("unspent", started - time.perf_counter())
    return np.nan_to_num(table)


def log_plot(name, *series):
    mlflow.log_figure(plt.figure().gca().plot(*series, ".")[0].figure, f"{name}.png")


def log_model(model):
    mlflow.sklearn.log_model(
        model, name="model", pip_requirements=["scikit-learn"], serialization_format="cloudpickle"
    )


def explain_trees(forest, rows):
    import shap

    return on_a_sample(shap.TreeExplainer(forest).shap_values, rows, 8)


def neuron(epochs):
    examples = [(0.5, 0.3), (0.3, 0.5), (1.0, 0.2), (0.2, 1.0), (0.9, 0.8), (0.5, 0.5)]
    weights, losses = np.array([0.0, 0.0, 1.0]), []
    for epoch in range(int(epochs)):
        losses.append(0.0)
        for a, b in examples:
            x = np.array([a, b, -0.5])
            f = 1 / (1 + np.exp(-weights @ x))
            weights += ((a > b) - f) * f * (1 - f) * x
            losses[-1] += ((a > b) - f) ** 2 / 2
        mlflow.log_metrics({"loss": losses[-1], **dict(zip("abc", weights, strict=True))}, epoch)
    log_plot("loss", losses)


def mlp(file):
    import shap
    from sklearn.metrics import ConfusionMatrixDisplay
    from sklearn.model_selection import train_test_split
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    table = pd.read_csv(file)
    x, x_test, y, y_test = train_test_split(table.iloc[:, :-1].to_numpy(), table.y, test_size=0.2)
    network = MLPClassifier((50, 18), solver="lbfgs", alpha=1e-5, random_state=0)
    model = make_pipeline(MinMaxScaler(), network).fit(x, y)
    mlflow.log_metric("accuracy", model.score(x_test, y_test))
    mlflow.log_figure(ConfusionMatrixDisplay.from_estimator(model, x_test, y_test).figure_, "c.png")
    values = shap.KernelExplainer(model.predict_proba, x[:20]).shap_values(x_test[:50], silent=True)
    log_plot("shap", np.abs(values).mean(axis=(0, 2)))
    log_model(model)


def cnn(folder, epochs):
    from pathlib import Path

    import shap
    import torch
    from network import plain_network, train_epoch
    from skimage import color, exposure, io, transform

    def prepared(file):
        hsv = color.rgb2hsv(io.imread(file))
        hsv[..., 2] = exposure.equalize_hist(hsv[..., 2])
        return transform.resize(color.hsv2rgb(hsv), (48, 48))

    files = np.random.default_rng(0).permutation(sorted(Path(folder).glob("*.png")))
    pictures = torch.tensor(np.array([prepared(file) for file in files]), dtype=torch.float32)
    pictures = pictures.permute(0, 3, 1, 2).contiguous()
    classes, tested = torch.tensor([int("spots" in file.name) for file in files]), len(files) // 5
    network = plain_network()
    for epoch in range(int(epochs)):
        mlflow.log_metric("loss", train_epoch(network, pictures[tested:], classes[tested:]), epoch)
    answers = network(pictures[:tested]).argmax(dim=1)
    mlflow.log_metric("accuracy", (answers == classes[:tested]).float().mean())
    maps = shap.GradientExplainer(network, pictures[tested:][:50]).shap_values(pictures[:8])
    mlflow.log_figure(plt.figure().gca().imshow(maps[0, 0, ..., 0]).figure, "shap.png")
    torch.save(network.state_dict(), "weights.pt")
    mlflow.log_artifact("weights.pt")


def tc(workbook, n_rows):
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.model_selection import train_test_split

    table = pd.read_excel(workbook)
    drawn = np.random.default_rng(0).permutation(len(table))[: int(n_rows)]
    rows = features(table.Components)[drawn], table.Tc[drawn]
    x, x_test, y, y_test = train_test_split(*rows, test_size=0.2)
    forest = RandomForestRegressor(100, n_jobs=-1).fit(x, y)
    log_plot("parity", y_test, forest.predict(x_test))
    log_plot("shap", np.abs(explain_trees(forest, x_test)).mean(axis=0))
    log_model(forest)


def cross_validate(file):
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.model_selection import KFold

    table = pd.read_csv(file)
    x, y = features(table.formula), table.y.to_numpy()
    forest, predicted = ExtraTreesRegressor(100, n_jobs=-1), np.empty(len(y))
    for train, test in KFold(5, shuffle=True).split(x):
        predicted[test] = forest.fit(x[train], y[train]).predict(x[test])
        values = explain_trees(forest, x[test][:40])
    log_plot("parity", y, predicted)
    log_plot("shap", np.abs(values).mean(axis=0))
    log_model(forest.fit(x, y))


def sl(file, steps):
    """The steps are timed at the searches' middle, with 25 rows known."""
    from notebook import SCORES, search_step

    table = pd.read_csv(file).to_numpy()
    step = table[:25, :-1], table[:25, -1], table[25:, :-1], SCORES[1]
    for _ in range(10):  # lets Java compile its hot code
        search_step(*step)
    on_a_sample(lambda steps: [search_step(*step) for _ in steps], range(int(steps) - 10), 10)
    log_plot("best", np.maximum.accumulate(table[:40, -1]))


def suggest(file):
    from sklearn.ensemble import RandomForestRegressor

    table = pd.read_csv(file)
    x, known = features(table.formula), table.y.notna()
    forest = RandomForestRegressor(100, n_jobs=-1).fit(x[known], table.y[known])
    answers = np.array([tree.predict(x[~known]) for tree in forest.estimators_])
    ranked = table[~known].assign(bound=answers.mean(axis=0) + 2 * answers.std(axis=0))
    mlflow.log_text(ranked.sort_values("bound").to_csv(), "candidates.csv")


def predict(file):
    run_id = mlflow.search_runs(filter_string="tags.task = 'cross_validate'").run_id[0]
    model, table = mlflow.sklearn.load_model(f"runs:/{run_id}/model"), pd.read_csv(file)
    table.assign(predicted=model.predict(features(table.formula))).to_csv("predicted.csv")


def runs(limit):
    mlflow.set_tracking_uri("sqlite:///mlruns/mlflow.db")
    found = mlflow.search_runs(search_all_experiments=True, max_results=int(limit))
    print(found[["run_id", "status"]].to_string())
    return found


def report(limit):
    found = runs(limit)
    found.to_html("comparison.html")
    plt.figure().gca().plot(found["metrics.test/accuracy"])[0].figure.savefig("comparison.png")


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    mlflow.set_tracking_uri("sqlite:///plain.db")
    if name in ("predict", "runs", "report"):
        globals()[name](*arguments)
    else:
        with mlflow.start_run(tags={"task": name}):
            globals()[name](*arguments)
