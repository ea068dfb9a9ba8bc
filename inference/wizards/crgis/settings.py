from typing import Literal

from pydantic import Field

from inference.wizards.crgis.recommending import RecommendingSettings

Ablation = Literal["nothing", "GoInfo", "ImpEnc", "SeqEnc", "Align", "HiStar"]


class CrgisSettings(RecommendingSettings):
    faithful: bool = False  # The paper's model alone: no walk, and names written word by word.
    without: Ablation = "nothing"
    network_weight: float = Field(0.3, ge=0)  # Of the paper's scores, beside the walk's.
    entity_width: int = Field(128, ge=2, le=1024, multiple_of=2)
    bases: int = Field(8, ge=1, le=64)
    rounds: int = Field(6, ge=1, le=20)  # Of the star graph's network.
    width: int = Field(300, ge=2, le=2048, multiple_of=2)
    words: int = Field(8000, ge=1)
    joint: bool = True  # The last stage goes on training the recommender.
    walk_epochs: int = Field(4, ge=1)
    goal_epochs: int = Field(1, ge=1)
    recommender_epochs: int = Field(4, ge=1)
    epochs: int = Field(4, ge=1)
    batch: int = Field(32, ge=1)
    checks: int = Field(1, ge=1)
    clip: float = Field(0.1, gt=0)
    recommender_rate: float = Field(3e-3, gt=0)
