# The exfoliation energies of 636 crystal structures, from Matbench (download)
_target_: labrun.data.datasets.PublishedTable
n_rows: null
title: Exfoliation energy from the crystal structure
credit: Choudhary et al. 2017; Matbench, Dunn et al. 2020
file: structures/matbench_jdft2d.json
url: https://raw.githubusercontent.com/rahulkhorana/PolyatomicComplexes/bf9a07ff2de4dcf49f69d467a85ebf2f2bf3b94a/polyatomic_complexes/dataset/mp_matbench_jdft2d/matbench_jdft2d.json
sha256: 88e0b86be4da0ac0f81216bb0a8756a63f1cb1330fc98e6aeed8514d63eebf4e
structure: structure
target: exfoliation_en
unit: meV/atom
