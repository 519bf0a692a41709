"""`labrun train` and `train.py`."""

import argparse
from collections.abc import Sequence

from labrun.config import catalog


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)

    # Imported late, so that --help waits for nothing and a config error only for Hydra.
    from labrun.config import loader
    from labrun.config.job import compose

    loader.refresh()
    job = None if options.multirun else compose(options.overrides)
    if options.cfg:
        print((job or compose(options.overrides)).to_yaml(), end="")
        return 0

    from labrun.runner.api import run_job
    from labrun.runner.terminal import show_run

    if job and not job.is_many:
        show_run(run_job(job))
        return 0

    from labrun.sweeps.api import show_sweep, sweep_overrides

    return show_sweep(sweep_overrides(options.overrides))


def options_text() -> str:
    """List every config group's options, each with what it is for."""
    groups = catalog.groups()
    blocks = []
    for group in groups:
        lines = [f"  {name:<20} {catalog.summary(file)}" for name, file in groups[group].items()]
        blocks.append("\n".join([f"{group}=", *lines]))
    return "\n\n".join(blocks)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="labrun train",
        description="Run an experiment and record it in MLflow.\n\n"
        "  python train.py experiment=assignment seed=7\n"
        "  python train.py task=tc dataset.n_rows=500 model.n_estimators=50",
        epilog=options_text().replace("%", "%%"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="a choice or a setting")
    parser.add_argument("-m", "--multirun", action="store_true", help="run a job for each value")
    parser.add_argument("--cfg", action="store_true", help="show every setting, and run nothing")
    return parser
