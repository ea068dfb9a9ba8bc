"""Corpora, and finding the passages that a Wizard is shown."""

from pathlib import Path

SAMPLE = Path(__file__).parent / "sample"
