"""The overrides that read each public table in LABRUN_DATA."""

import os
from pathlib import Path

# File, target, and the inputs beside the formula. None: all the other columns.
_FILES = {
    "mpea": ("as-saved/MPEA_dataset.csv", "PROPERTY: YS (MPa)", []),
    "magnets": ("as-saved/bocarsly_experimental_data.csv", "Curie temperature (K)", []),
    "concrete": (
        "as-saved/boxcrete_data.csv",
        "Strength (Mean)",
        [
            "Cement (kg/m3)",
            "Fly Ash (kg/m3)",
            "Slag (kg/m3)",
            "Water (kg/m3)",
            "Material Source",
            "Time",
        ],
    ),
    "ling": ("as-saved/ling2017_superconductors_citrine.csv", "measurement value", []),
    "stanev": ("as-saved/stanev2018_Supercon_data.csv", "Tc", None),
    "thermoelectrics": ("benchmarks/borg2023_ZT_300K.csv", "ZT_300K", None),
    "silver": ("benchmarks/liang2021_AgNP.csv", "loss", None),
    "printing": ("benchmarks/liang2021_AutoAM.csv", "Score", None),
    "barrels": ("benchmarks/liang2021_Crossed_barrel.csv", "toughness", None),
    "edbo": (
        "pools/edbo_yield_cost.csv",
        "yield",
        ["base", "ligand", "solvent", "concentration", "temperature"],
    ),
    "buchwald": ("pools/olympus_buchwald_a.csv", "yield", None),
    "lasers": ("pools/olympus_dye_lasers.csv", "peak_score", ["frag_a", "frag_b", "frag_c"]),
    "hplc": ("pools/olympus_hplc.csv", "peak_area", None),
    "lipids": (
        "pools/olympus_lnp3.csv",
        "drug_loading",
        [
            "drug_input",
            "solid_lipid",
            "solid_lipid_input",
            "liquid_lipid_input",
            "surfractant_input",
        ],
    ),
    "catalysts": ("pools/olympus_oer_plate_3496.csv", "overpotential", None),
    "photostability": ("pools/olympus_photo_pce10.csv", "degradation", None),
    "electrolytes": ("structures/obelix/all.csv", "Ionic conductivity (S cm-1)", ["a", "b", "c"]),
}
_BUILT_IN = ["supercon", "pokemon", "matbench_expt_gap", "matbench_steels"]
NAMES = [*_BUILT_IN, *_FILES]


def overrides(name):
    if name in _BUILT_IN:
        return ["task=property", f"dataset={name}"]
    file, target, inputs = _FILES[name]
    path = Path(os.environ["LABRUN_DATA"], file).resolve()
    chosen = [] if inputs is None else [f"dataset.inputs={inputs}"]
    if name == "electrolytes":
        chosen.append("dataset.formula='Reduced Composition'")
    return ["task=property", f"dataset.path='{path}'", f"dataset.target='{target}'", *chosen]
