"""`labrun predict`."""

import argparse
import importlib
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from labrun.data.cache import replacing
from labrun.data.samples import tally
from labrun.errors import ConfigError, TrackingError
from labrun.reports.tables import write_table
from labrun.tracking import models, reading
from labrun.tracking.store import Store

_TABLES, _PICTURES = "labrun.models.stored", "labrun.models.networks.stored"
_FORMATS = {".xlsx": ".xlsx", ".xls": ".xlsx", ".ods": ".xlsx", ".parquet": ".parquet"}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="labrun predict", description="Write a copy of a table with a run's predictions added."
    )
    parser.add_argument("run", metavar="RUN", help="a run id, or its unique start")
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="a table, a picture or a folder of them"
    )
    parser.add_argument("--sheet", help="the workbook's sheet, by name or number")
    parser.add_argument("-o", "--output", type=Path, help="a csv, xlsx or parquet file to write")
    options = parser.parse_args(arguments)
    file = options.file.expanduser()
    if (
        options.output
        and options.output.exists()
        and file.exists()
        and options.output.samefile(file)
    ):
        raise ConfigError(f"That would overwrite {file}. Choose another --output.")
    if options.output and options.output.suffix not in (".csv", ".xlsx", ".parquet"):
        raise ConfigError("--output must end in .csv, .xlsx or .parquet.")

    sys.path.append(str(Path.cwd()))  # the model may be of a class in the user's folder
    store = Store.current()
    run = reading.find(store, options.run)
    with tempfile.TemporaryDirectory() as folder:
        module, files = models.download(store, run, Path(folder))
        if module not in (_TABLES, _PICTURES):
            raise TrackingError(f"That run's model is loaded by {module}, which is not labrun's.")
        model = importlib.import_module(module)._load_pyfunc(files)
    scores: list[str] = []
    if module == _PICTURES:
        answers = model.describe(file)
    else:
        answers, scores = _for_table(model, file, options.sheet)

    ending = _FORMATS.get(file.suffix.lower(), ".csv")
    output = options.output or Path(f"{file.resolve().stem}_predicted_{run.run_id[:8]}{ending}")
    with replacing(output) as draft:
        write_table(answers, draft)
    refused = answers.problem[answers.problem != ""]
    print(f"Predicted {len(answers) - len(refused):,} of {len(answers):,} rows: {output.resolve()}")
    if len(refused):
        print(tally([(0, None, reason) for reason in refused]))
    if outside := (answers.filter(regex="^outside_domain(?!.*yours)") != "").any(axis=1).sum():
        print(f"{outside:,} lie outside the training data; see the column outside_domain.")
    if "filled_in" in answers and (filled := (answers.filled_in != "").sum()):
        print(f"{filled:,} had empty inputs that were filled in; see the column filled_in.")
    for line in scores:
        print(line)
    return 0


def _for_table(model: Any, file: Path, sheet: str | None) -> tuple[Any, list[str]]:
    """Return the table with the answers added, and the scores on any targets that it has."""
    from labrun.models.predictor import with_answers
    from labrun.tasks.supervised.scoring import score_lines

    table = model.read_file(file, sheet)
    answers = model.describe(table)
    return with_answers(table, answers), score_lines(model, table, answers)
