"""Run an experiment: python train.py experiment=assignment seed=7 (or --help)."""

import sys

from labrun.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
