"""What the settings of every kind are built from."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from inference.settings import Section

Language = Literal["en", "ja", "zh"]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|mps|(cuda|xpu)(:\d+)?)$")]
Precision = Literal["auto", "float32", "bfloat16", "float16"]


class KindSettings(Section):
    def packages(self) -> tuple[str, ...]:
        """What must be installed, beyond wizardlab's own dependencies."""
        return ()

    def risk(self) -> str:
        """Why only someone at the server's command line may ask for this, or nothing."""
        return ""

    def within(self, folder: Path) -> dict[str, Any]:
        """The settings that name a path in `folder`, made absolute."""
        return {}
