# The yield strengths of 312 steels, from Matbench (download)
_target_: labrun.data.datasets.PublishedTable
n_rows: null
title: Yield strength of steels
credit: Citrination data set 153092; Matbench, Dunn et al. 2020
file: benchmarks/matbench_steels.csv
url: https://raw.githubusercontent.com/anthony-wang/CrabNet/457b4d4835737ecbe4dd33e53174bd818bd82143/data/matbench/steels_yield.csv
sha256: a4232b4d83185f8c65c02dca6a013b85e220227d212e703d12586a4b5b9e9cf0
formula: formula
target: target
unit: MPa
