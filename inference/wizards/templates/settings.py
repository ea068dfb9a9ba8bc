from pydantic import Field

from inference.training import Training


class TemplatesSettings(Training):
    states: int = Field(48, ge=4, le=500)
    copies: int = Field(1, ge=1, le=10)  # Of each state, which differ only in their transitions.
    longest: int = Field(4, ge=1, le=12)  # Words in a segment.
    autoregressive: bool = True
    width: int = Field(64, ge=4, le=2048)
    words: int = Field(400, ge=1, le=50_000)
    dropout: float = Field(0.1, ge=0, lt=1)
    samples: int = Field(4, ge=0)  # States of each segment that take a gradient. 0 is all.
    templates: int = Field(48, ge=1, le=500)  # Kept for each set of fields, and tried on a record.
    beams: int = Field(3, ge=1, le=20)
    batch: int = Field(32, ge=1)
    checks: int = Field(1, ge=1)
    rate: float = Field(1e-2, gt=0)
    clip: float = Field(5, gt=0)
