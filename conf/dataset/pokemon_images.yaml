# Eight pictures of Pichu and Pikachu (download)
_target_: labrun.data.images.datasets.PublishedImages
title: Pichu or Pikachu?
credit: Tak-Kei Lam's course Hands-on Introduction to Python And Machine Learning
folder: pokemon-images
url: https://raw.githubusercontent.com/tklam/hands-on-python-machine-learning/e797fd9fff51ad42db75aa4df05a494086aeb3a1/pokemon-images
files:
  - [pichu-1.png, 0a29831c13dca978ebab3d2301efbe8f6914bbb308d78585c5672c01a6b9a59f]
  - [pichu-2.png, fa8357284f1ff9df1d7334ca9015f565945a8c490d2b243c90ae822252a5c3a7]
  - [pichu-3.png, 10b290fe360eaba9e89eef441211e1e79396197b2634bc78058dadb90962b496]
  - [pichu-4.png, fa8357284f1ff9df1d7334ca9015f565945a8c490d2b243c90ae822252a5c3a7]
  - [pikachu-1.png, 977b38adf1b6bc964e705c4c2861ce962377a3c83f8454e2e4446e512f4af444]
  - [pikachu-2.png, 075b57cadcb8ecea6433a568360b38b1de7facb87bf0a7d1a5c5a841352a09df]
  - [pikachu-3.png, 8f2f4344a5b8e5f8faf434085c7cf68b8bde43691b8359d4553a12620ef81ddd]
  - [pikachu-4.png, b5351c3b3c923db28e7b7e69b3c1dabb51a9a8308ea0fab988cc43fac1df07bd]
