"""Turning a result into files: tables, figures and one page."""
