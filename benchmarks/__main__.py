"""Run the benchmarks, and print a Markdown table: python -m benchmarks [NAME ...]."""

import argparse
import os
import pkgutil

BENCHMARKS = {
    "stages": "assignment:stages",
    "assignment": "assignment:command",
    "cnn": "networks:throughput",
    "neuron": "networks:neuron",
    "class": "sweeps:whole_class",
    "overhead": "sweeps:overhead",
    "baybe": "search:against_baybe",
    "forest": "search:large_forest",
    "suggest": "search:suggesting",
    "structures": "structures:featurizing",
    "scale": "tables:scale",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--seed", type=int, default=7)
options = parser.parse_args()
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

print("| what | peer | peer's time | labrun's time | ratio | remark |\n" + "| --- " * 6 + "|")
for name in options.names or BENCHMARKS:
    for comparison in pkgutil.resolve_name(f"benchmarks.{BENCHMARKS[name]}")(options.seed):
        print(comparison, flush=True)
