"""Parts of a result that tasks share: each adds its metrics, tables and report section."""

ROWS_SHOWN = 10
