"""The baseline's JSON config."""

from typing import Annotated, Final

from pydantic import BaseModel, ConfigDict, Field, field_validator

Count = Annotated[int, Field(ge=1, le=100_000)]


class BaselineConfig(BaseModel):
    """Every key is required, so that a misspelt one cannot fall back to a default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    batch_size: Count
    lr: Annotated[float, Field(gt=0, le=1)]
    kernel_size: Annotated[int, Field(ge=1, le=15)]
    num_epochs: Count
    save_every: Count

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_values(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("should be a number")
        return value


PUBLISHED: Final = BaselineConfig(
    batch_size=64, lr=0.0001, kernel_size=3, num_epochs=50, save_every=20
)
