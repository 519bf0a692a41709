"""From the user's sheet, a file of candidates and ranges, to a campaign."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.representations import Number, spelling
from labrun.data.samples import tally
from labrun.data.tables.columns import find_column
from labrun.data.tables.numbers import read_numbers
from labrun.data.user_table import read_user_file
from labrun.errors import ConfigError, DataError
from labrun.progress import Progress
from labrun.search.objective import Objective
from labrun.search.rules import unsatisfied
from labrun.tasks.suggest.campaign import Campaign
from labrun.tasks.suggest.candidates import read_candidates
from labrun.tasks.suggest.config import MAX_ROWS, SuggestConfig
from labrun.tasks.suggest.grid import Grid, rules_of
from labrun.tasks.suggest.sheet import layout_of, read_rows, statuses, without_marks

_GRID = "the grid"
_SAMPLE, _SAMPLE_READ = 4_000, 200  # the rest need not be read as cells


def read_campaign(config: SuggestConfig, progress: Progress) -> Campaign:
    dataset, candidates = config.dataset, config.candidates
    with progress.stage("data"):
        sheet, source = read_user_file(dataset, may_be_empty=True)
        source = replace(source, sha256=config.files_checksum())  # the candidates count too
        formula, tables = roles.formula_column(sheet, dataset.formula), {"": sheet}
        if candidates.template and sheet.empty and not formula:
            formula = find_column(sheet, "formula", "dataset.formula")
        if candidates.path:
            tables |= read_candidates(candidates, sheet, formula, dataset.encoding)
        if max(map(len, tables.values())) > MAX_ROWS:
            raise DataError(f"A file has more than the limit of {MAX_ROWS:,} rows.")
        sampled = np.empty((0, 0))
        if grid := Grid.of(candidates, sheet, formula):
            tables[_GRID], sampled = _first_rows(grid, config.seed)
        cells = _joined(tables)
        plain, marks = without_marks(cells)
        plain.attrs = sheet.attrs
        named = Objective.of(plain, dataset.targets, config.sl).names
        varied = [name for name in tables[_GRID] if plain[name].nunique() > 1] if grid else []
        layout = layout_of(plain, replace(dataset, formula=formula or "none"), named, varied)
        objective = Objective.of(plain, dataset.targets or [layout.target], config.sl)
        values, results, problems = read_rows(plain, tables, layout, objective.names, dataset)
    with progress.stage("features"):
        featurizer = config.features.build(dataset.nominal, False)
        layout = replace(layout, inputs=layout.inputs.featurized_by(featurizer))
        encoding = layout.inputs.encode(values)

    rejections = {
        i: (row, value, f"{reason} (in {place})" if place else reason)
        for i, (value, reason) in (problems | encoding.problems).items()
        for place, row in [cells.index[i]]
    }
    read, further = np.split(sampled, [_SAMPLE_READ])
    names = layout.names(cells.droplevel(0)).reset_index(drop=True)
    cells = cells.reset_index(drop=True).assign(**values[layout.inputs.named(Number)])
    targets = results.iloc[:, : len(objective.targets)]
    campaign = Campaign(
        source, layout, objective, cells, names, encoding.identity, encoding.features, results,
        statuses(targets, marks, list(rejections)), rejections,
        [layout.note(len(objective.names)), *(grid.notes if grid else [])], grid,
        pd.DataFrame(read, cells.index[len(cells) - len(read) :]),
    )  # fmt: skip
    if grid and len(further):
        with progress.stage("features"):
            campaign = campaign.with_points(grid, further)
    campaign = _within_rules(campaign, config)
    if not campaign.open.any():
        raise DataError(
            f"There is nothing left to suggest. Add rows with an empty {layout.target!r}, or set "
            "candidates.path, candidates.ranges or candidates.template. "
            f"{tally(list(rejections.values()))}".strip()
        )
    return campaign


def _joined(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Index the cells by their table, and by the row's number there."""
    filled = {place: table.astype(object) for place, table in tables.items() if len(table)}
    if not filled:
        raise DataError("The sheet has no rows. Say where to search with candidates.ranges.")
    columns = dict.fromkeys(name for table in tables.values() for name in table)
    return pd.concat(filled).reindex(columns=list(columns)).astype(object)


def _first_rows(grid: Grid, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the whole grid and no points, or else a sample's first rows and all its points."""
    listed = grid.space.listed()
    points = grid.space.sample(_SAMPLE, np.random.default_rng(seed)) if listed is None else listed
    if (cells := grid.cells(points)).empty:
        raise ConfigError("With these ranges, every formula of the template has a negative amount.")
    if listed is not None:
        return cells.set_axis(cells.index + 1), points[:0]
    return cells.set_axis(cells.index + 1).head(_SAMPLE_READ), points[cells.index]


def _within_rules(campaign: Campaign, config: SuggestConfig) -> Campaign:
    """Rule out the candidates from files that break a rule or a given mixture."""
    cells, grid = campaign.cells, campaign.grid
    rules = grid.space.rules if grid else rules_of(config.candidates, list(cells))
    rules = [rule for rule in rules if set(rule.names) <= set(cells)]
    mixtures = grid.space.mixtures if grid and config.candidates.mixture else []
    mixtures = [mixture for mixture in mixtures if set(mixture.names) <= set(cells)]
    columns = {
        name: read_numbers(cells, name).to_numpy()
        if roles.holds_numbers(cells[name])
        else cells[name].map(spelling).to_numpy()
        for name in set().union(*(rule.names for rule in rules), *(m.names for m in mixtures))
    }
    if not columns:
        return campaign
    violations = np.reshape([rule.violation(columns) for rule in rules], (len(rules), len(cells)))
    is_out = violations.sum(axis=0) > 0
    if campaign.open.any() and is_out[campaign.open].all():
        raise unsatisfied(rules, violations[:, campaign.open])
    for mixture in mixtures:
        is_out |= ~mixture.holds(pd.DataFrame(columns))
    return replace(campaign, status=campaign.status.mask(is_out & campaign.open, "excluded"))
