"""Write docs/settings.md from the files in conf/ and experiments/."""

import re
from pathlib import Path

from labrun.config import catalog

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
INTRODUCTION = """# Settings

Choose an option with `group=option`, and change a setting with its dotted key, as in
`model.n_estimators=50`. `???` must be given. Under `defaults`, a task or recipe names the options
and the task that it builds on. This page is written from `conf/` and `experiments/`.
"""
# Class names, addresses and checksums are labrun's own business.
UNLISTED = re.compile(
    r"#|\s*- (_self_|override hydra/)"
    r"|(_target_|url|sha256|credit|title|files?|folder):|.*[0-9a-f]{64}"
)


def block(file: Path) -> str:
    own = file.read_text("utf-8").partition("\nhydra:")[0]
    lines = [line for line in own.splitlines() if not UNLISTED.match(line)]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return f"\n```yaml\n{text}\n```\n" if text else ""


def page() -> str:
    parts = [INTRODUCTION, "## Every run\n" + block(catalog.CONF / "config.yaml")]
    for group, options in catalog.groups().items():
        parts.append(f"## {group}\n")
        parts += [
            f"**`{group}={name}`**: {catalog.summary(file)}\n{block(file)}"
            for name, file in options.items()
        ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
