# The type and statistics of 800 Pokémon (download)
_target_: labrun.data.datasets.PublishedTable
n_rows: null
title: A Pokémon's type from its statistics
credit: Tak-Kei Lam's course Hands-on Introduction to Python And Machine Learning
file: pokemon.csv
url: https://raw.githubusercontent.com/tklam/hands-on-python-machine-learning/e797fd9fff51ad42db75aa4df05a494086aeb3a1/pokemon.csv
sha256: b5eed9715c8350367a1075cdb380bbdcc6793fafae2596954ec2e0186c6c0a97
names: Name
inputs: [HP, Attack, Defense, Sp. Atk, Sp. Def, Speed]
target: Type 1
