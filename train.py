"""Run an experiment: python train.py experiment=assignment seed=7 (or --help)."""

import hydra
from omegaconf import DictConfig

from labrun.cli.train import start
from labrun.runner.entry import train


@hydra.main(version_base="1.3", config_path="conf", config_name="config")
def main(config: DictConfig) -> object:
    return train(config)


if __name__ == "__main__":
    start(main)
