"""Made-up micrographs, for what NEU lacks: rare classes, mixed sizes, and a number to predict."""

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

DEFECTS = {"sound": 360, "pore": 60, "stain": 50, "chip": 40, "crack": 30}


def ground_surface(rng, defect):
    """Return a surface of any size and exposure. Half of the pores and cracks lie near an edge."""
    height, width = shape = rng.integers(220, 400), rng.integers(110, 620)
    grinding = gaussian_filter(rng.normal(size=shape), (rng.uniform(4, 15), 0.8))
    light = np.linspace(*rng.uniform(0.8, 1.2, 2), width) * rng.uniform(0.25, 0.65)
    mask = Image.new("L", (width, height))
    draw = ImageDraw.Draw(mask)
    spot = rng.choice([rng.uniform(0.1, 0.9), rng.choice([0.05, 0.95])]) * width
    spot = np.array([spot, rng.uniform(0.1, 0.9) * height])
    if defect == "pore":
        draw.circle(tuple(spot), rng.uniform(2.5, 6), 255)
    elif defect == "crack":
        steps = rng.normal(size=(8, 2)) * 3 + rng.choice([-5, 5], 2)
        draw.line([*map(tuple, spot + steps.cumsum(axis=0))], 255, 2)
    elif defect == "chip":
        corners = [rng.choice([0, width]), spot[1]] + rng.normal(size=(6, 2)) * 16
        draw.polygon([*map(tuple, corners)], 255)
    elif defect == "stain":
        draw.circle(tuple(spot), rng.uniform(30, 70), 110)
    for dust in rng.random((rng.poisson(4), 2)) * [width, height]:
        draw.circle(tuple(dust), 1, 160)
    shade = gaussian_filter(np.asarray(mask) / 255, 6 if defect == "stain" else 0.7)
    texture = 1 + rng.uniform(0.04, 0.1) * grinding / grinding.std()
    grey = light * texture * (1 - rng.uniform(0.35, 0.7) * shade) + rng.normal(0, 0.012, shape)
    return Image.fromarray((255 * grey.clip(0, 1)).astype(np.uint8))


def grains(rng, diameter, side=128):
    """Return etched grains of the given mean diameter in pixels."""
    seeds = rng.random((round((side / diameter) ** 2), 2)) * side
    distances, nearest = KDTree(seeds).query(np.indices((side, side)).T, 2)
    grey = rng.uniform(0.5, 0.9, len(seeds))[nearest[..., 0]]
    grey[distances[..., 1] - distances[..., 0] < 1] = 0.2
    return Image.fromarray((255 * grey + rng.normal(0, 5, grey.shape)).clip(0, 255).astype("u1"))


def write_defects(folder, seed):
    rng = np.random.default_rng(seed)
    for defect, count in DEFECTS.items():
        (folder / defect).mkdir(parents=True)
        for number in range(count):
            ground_surface(rng, defect).save(folder / defect / f"{number}.jpg", quality=92)
