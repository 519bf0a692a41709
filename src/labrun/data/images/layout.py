"""What the names of folders and files say: each picture's class, and its part of a split."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from labrun.data.folds import Part
from labrun.data.tables.columns import in_one_case

Folder = tuple[str, ...]

_PART_WORDS: dict[str, Part] = {
    **dict.fromkeys(["train", "training", "trainval"], "train"),
    **dict.fromkeys(["val", "valid", "validate", "validating", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "holdout", "eval", "evaluation"], "test"),
}
_FILLER = r"(?:[-_. ]*(?:data|set|split|dir|folder|im(?:a?g)e?|picture|photo)s?)*"
_PART_NAME = re.compile(rf"(?<![a-z]){_FILLER}({'|'.join(_PART_WORDS)}){_FILLER}(?![a-z])")
_LABEL_PATTERNS = (
    r"(.+?)[-_. (]*\d+\)?$",  # golden_retriever_12
    r"([^-_. (]+)",  # class1-front
    r"([^\W\d_]+)",  # cat7b
)


def classes_and_parts(names: list[str]) -> list[tuple[str, Part | None]]:
    """Return each file's class and part, or "" and None where its relative name shows none.

    Without a folder for training, whatever lies in no other part is for training.
    """
    paths = [PurePosixPath(name) for name in names]
    folders = _read_folders({path.parts[:-1] for path in paths})
    if not any(part == "train" for part, _ in folders.values()):
        folders = {folder: (part or "train", rest) for folder, (part, rest) in folders.items()}
    parts = [folders[path.parts[:-1]][0] for path in paths]
    if classes := _classes_of_folders(folders):
        labels = [classes[path.parts[:-1]] for path in paths]
        # Held-out pictures often lie in one flat folder, where their names may give the class.
        known = {label.casefold() for label in labels}
        flat = [at for at, part in enumerate(parts) if part != "train" and not labels[at]]
        for at in flat:
            found = (label for label in _labels_in(paths[at]) if label.casefold() in known)
            labels[at] = max(found, key=len, default="")
    else:
        readings = [in_one_case([*column]) for column in zip(*map(_labels_in, paths), strict=True)]
        labels = max(readings, key=_pictures_in_shared_classes)
    return list(zip(in_one_case(labels), parts, strict=True))


def _read_folders(folders: set[Folder]) -> dict[Folder, tuple[Part | None, list[str]]]:
    """Return each folder's part, and the other names in its path, one of which is its class."""
    children: defaultdict[Folder, set[str]] = defaultdict(set)
    for folder in folders:
        for depth, name in enumerate(folder):
            children[folder[:depth]].add(name)
    parts = {parent: _parts_among(parent, children) for parent in children}
    readings = {}
    for folder in sorted(folders):
        part, rest = None, []
        for depth, name in enumerate(folder):
            here = parts[folder[:depth]]
            if name not in here or (part and len(here) == 1):  # only a split can divide a part
                rest.append(name)
                continue
            part = here[name]
            if folder[: depth + 1] not in children:  # train_cats, with no folders in it
                rest.append(_PART_NAME.sub("", _as_words(name)).strip("-_. 0123456789"))
        readings[folder] = part, rest
    return readings


def _parts_among(parent: Folder, children: dict[Folder, set[str]]) -> dict[str, Part]:
    """Return the sub-folders that are parts of a split, and not classes such as `tensile_test`."""
    names = children[parent]
    words = {name: set(_PART_NAME.findall(_as_words(name))) for name in names}
    parts = {name: _PART_WORDS[min(found)] for name, found in words.items() if len(found) == 1}
    if any("test" in word for name in parts for word in words[name]):
        parts |= {name: "val" for name in parts if words[name] <= {"eval", "evaluation"}}
    if len(set(parts.values())) > 1:
        return parts
    # With no counterpart beside it, `test/1.png` among `control/1.png` is a class.
    return {
        name: part
        for name, part in parts.items()
        if _PART_NAME.fullmatch(_as_words(name))
        and (len(names) == 1 or (*parent, name) in children)
    }


def _as_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _classes_of_folders(folders: dict[Folder, tuple[Part | None, list[str]]]) -> dict[Folder, str]:
    """Use the first level that tells the training pictures apart, if there is one."""
    training = [rest for part, rest in folders.values() if part == "train"]
    training = training or [rest for _, rest in folders.values()]
    for level in range(max(map(len, training), default=0)):
        known = {name.casefold() for rest in training for name in rest[level : level + 1] if name}
        if len(known) > 1:
            break
    else:
        return {}
    classes = {}
    for folder, (part, rest) in folders.items():
        # The other parts may be nested more deeply, or less.
        matches = [name for name in rest if part != "train" and name.casefold() in known]
        classes[folder] = [*matches, *rest[level:], ""][0]
    return classes


def _labels_in(path: PurePosixPath) -> list[str]:
    return [m[1] if (m := re.match(pattern, path.stem)) else "" for pattern in _LABEL_PATTERNS]


def _pictures_in_shared_classes(labels: list[str]) -> int:
    counts = Counter(label for label in labels if label)
    return sum(count for count in counts.values() if count > 1) if len(counts) > 1 else 0
