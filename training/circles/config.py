"""The baseline's JSON config."""

from typing import Annotated, Final

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=1, le=100_000, strict=True)]


class BaselineConfig(BaseModel):
    """Every key is required, so that a misspelt one cannot fall back to a default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    batch_size: Count
    lr: Annotated[float, Field(gt=0, le=1, strict=True)]
    kernel_size: Annotated[int, Field(ge=1, le=15, strict=True)]
    num_epochs: Count
    save_every: Count


PUBLISHED: Final = BaselineConfig(
    batch_size=64, lr=0.0001, kernel_size=3, num_epochs=50, save_every=20
)
