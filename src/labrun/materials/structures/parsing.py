"""Reading a structure from a file, from text or from pymatgen's objects."""

import gzip
import io
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from pymatgen.core import IMolecule, IStructure

from labrun.materials.structures.crystal import (
    MAX_SITES,
    NO_CELL,
    TOO_MANY_SITES,
    Crystal,
    StructureError,
)

MAX_BYTES = 20_000_000

# Refined occupancies of one site often sum to a little over 1. They are then scaled to 1.
_MOST_OCCUPANCY = 1.1
_CIF = re.compile(r"^\s*_cell[_.]length_a\b", re.MULTILINE)
_XYZ = re.compile(r"\s*\d+[ \t]*\n.*\n\s*[A-Za-z]")
_POSCAR = re.compile(r".*\n\s*-?[\d.]+.*\n(\s*([-+.\deE]+[ \t]+){2}[-+.\deE]+.*\n){3}")


def is_structure(cell: Any) -> bool:
    """Tell a cell that holds a structure itself from one that names a file, or anything else."""
    if isinstance(cell, str):
        return bool(_parser(cell)) and (not cell.startswith("{") or '"sites"' in cell)
    return isinstance(cell, IStructure | IMolecule) or (isinstance(cell, dict) and "sites" in cell)


def read_file(file: Path) -> Crystal:
    """The format is told by the content."""
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except (OSError, EOFError) as error:
        raise StructureError(f"the file cannot be opened ({type(error).__name__})") from error
    if len(content) > MAX_BYTES:
        raise StructureError(f"the file is larger than {MAX_BYTES // 10**6} MB")
    return read_structure(content.decode("utf-8-sig", "replace"))


def read_structure(cell: Any) -> Crystal:
    """Read the text of a CIF, POSCAR or extended XYZ file, or a pymatgen structure in any form."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if isinstance(cell, str):
                text = io.StringIO(cell, newline=None).read()
                if not (parse := _parser(text)):
                    raise StructureError("it is not CIF, POSCAR, extended XYZ or pymatgen's JSON")
                cell = parse(text)
            return Crystal.from_dict(cell if isinstance(cell, dict) else cell.as_dict())
    except StructureError:
        raise
    except Exception as error:  # the parsers fail on damaged files in every way there is
        cause = f"{type(error).__name__}: {str(error).strip().rpartition(chr(10))[2][:80]}"
        raise StructureError(f"the structure is damaged ({cause})") from error


def _parser(text: str) -> Callable[[str], Any] | None:
    if text.lstrip().startswith("{"):
        return msgspec.json.decode
    if _CIF.search(text):
        return _from_cif
    return _from_xyz if _XYZ.match(text) else _from_poscar if _POSCAR.match(text) else None


def _from_cif(text: str) -> IStructure:
    from pymatgen.io.cif import CifParser

    parser: Any = CifParser.from_str(text, occupancy_tolerance=_MOST_OCCUPANCY, check_cif=False)
    if any(len(b.get("_atom_site_fract_x", "")) > MAX_SITES for b in parser.as_dict().values()):
        raise StructureError(TOO_MANY_SITES)
    try:
        structures = parser.parse_structures(primitive=False, on_error="ignore")
    except ValueError as error:
        raise ValueError(parser.warnings[-1] if parser.warnings else "no atoms") from error
    return _only(structures)


def _from_poscar(text: str) -> IStructure:
    from pymatgen.io.vasp import Poscar

    poscar = Poscar.from_str(text, read_velocities=False)
    if not poscar.true_names:  # pymatgen would call them H, He and so on
        raise StructureError("the POSCAR does not name its elements")
    return poscar.structure


def _from_xyz(text: str) -> IStructure:
    from ase.io import read

    atoms = _only(read(io.StringIO(text), ":2", format="extxyz"))
    if atoms.cell.rank < 3:
        raise StructureError(NO_CELL)
    return IStructure(atoms.cell.array, atoms.numbers, atoms.positions, coords_are_cartesian=True)


def _only(structures: Any) -> Any:
    if len(structures) > 1:
        raise StructureError("the file holds several structures")
    return structures[0]
