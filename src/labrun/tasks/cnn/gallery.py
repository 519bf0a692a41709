"""The report's test pictures: the worst mistakes, and SHAP maps."""

import numpy as np
import pandas as pd

from labrun.data.images.pixels import resize
from labrun.data.images.prepared import PreparedImages
from labrun.figures.chart import Chart
from labrun.figures.pictures import contact_sheet, overlaid
from labrun.result import Result, Section

_MOST_ON_SHEET = 24
_LARGEST_SIDE_SHOWN = 224


def add_pictures(
    result: Result, images: PreparedImages, tested: np.ndarray, maps: dict[int, np.ndarray]
) -> None:
    """`tested` is the position of each picture in the result's predictions."""
    answers = result.tables["predictions.csv"].set_axis(tested)
    section = Section("The test pictures")
    if images.class_names:
        answers = _rank_classes(answers)
        order = "the most confident mistakes first, in red, then the least sure"
        meaning = "red pixels speak for the network's answer, and blue ones against it"
        mistakes = answers.loc[answers.wrong, ["image", "actual", "predicted", "confidence"]]
        result.tables["mistakes.csv"] = mistakes.reset_index(drop=True)
        if len(mistakes):
            section.text = (
                "A confident mistake is often a wrong label, so look at these first. "
                "mistakes.csv lists them all."
            )
    else:
        answers = _rank_numbers(answers)
        order = "the largest errors first, in red where they lie outside the 90% interval"
        meaning = "red pixels raise the prediction, and blue ones lower it"

    def sheet(rows: pd.DataFrame, pictures: np.ndarray, caption: str) -> Chart:
        lines = rows[["image", "truth", "answer"]].to_numpy().tolist()
        side = min(pictures.shape[1], _LARGEST_SIDE_SHOWN)  # the run keeps a chart's data
        small = np.rint([255 * resize(rgb, side).clip(0, 1) for rgb in pictures]).astype(np.uint8)
        return contact_sheet(small, lines, rows.wrong.to_numpy(), caption)

    shown = answers.head(_MOST_ON_SHEET)
    section.charts["contact_sheet.png"] = sheet(
        shown,
        images.pixels[shown.index.to_numpy()],
        f"Test pictures with the network's answer: {order}.",
    )
    if maps:
        rows, values = answers.loc[list(maps)], np.stack(list(maps.values()))
        tinted = overlaid(images.pixels[rows.index.to_numpy()], values)
        section.charts["shap/maps.png"] = sheet(rows, tinted, f"SHAP maps: {meaning}.")
        index = pd.MultiIndex.from_product(
            [rows.image, *map(range, values.shape[1:])], names=["image", "row", "column"]
        )
        table = pd.Series(values.ravel(), index, name="shap").reset_index()
        result.tables["shap/maps.parquet"] = table
    result.sections.append(section)


def _rank_classes(answers: pd.DataFrame) -> pd.DataFrame:
    confidence = answers.filter(regex=r"^p\(").max(axis="columns")
    answers = answers.assign(
        confidence=confidence,
        wrong=answers.actual != answers.predicted,
        truth="is " + answers.actual,
        answer=answers.predicted + confidence.map(": {:.0%}".format),
    )
    return answers.iloc[np.argsort(np.where(answers.wrong, -confidence, confidence), kind="stable")]


def _rank_numbers(answers: pd.DataFrame) -> pd.DataFrame:
    answers = answers.assign(
        wrong=~answers.measured.between(answers.lower_90, answers.upper_90),
        truth=answers.measured.map("is {:.4g}".format),
        answer=answers.predicted.map("predicted {:.4g}".format),
    )
    errors = (answers.measured - answers.predicted).abs().to_numpy()
    return answers.iloc[np.argsort(-errors, kind="stable")]
