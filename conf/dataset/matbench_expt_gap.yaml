# 4,604 measured band gaps, from Matbench (download)
_target_: labrun.data.datasets.PublishedTable
n_rows: null
title: Band gap from the formula
credit: Zhuo et al. 2018; Matbench, Dunn et al. 2020
file: benchmarks/matbench_expt_gap.csv
url: https://raw.githubusercontent.com/anthony-wang/CrabNet/457b4d4835737ecbe4dd33e53174bd818bd82143/data/matbench/expt_gap.csv
sha256: 3de82c37f1db3ab9bbd92366c96633f131913ded5db0969eb36216bdd11cef2f
formula: formula
target: target
unit: eV
