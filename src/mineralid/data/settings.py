"""The `data`, `dedup` and `split` sections of `params.yaml`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from mineralid.section import Section


def _text(value: object) -> str:
    """YAML has already made 1 of `001` and 1.1 of `1.10`, so the name cannot be recovered."""
    if not isinstance(value, str):
        raise ValueError("a name must be text, so put it in quotes, as in '001'")
    return value


Name = Annotated[str, BeforeValidator(_text)]


class Columns(Section):
    """A manifest's columns, by name or by number from 1. Those left out are recognised; `false` is no such column."""

    path: str | None = None
    url: str | None = None
    label: str | None = None
    group: str | Literal[False] | None = None
    split: str | Literal[False] | None = None
    fold: str | Literal[False] | None = None
    sha256: str | Literal[False] | None = None


class DownloadSettings(Section):
    per_host: Annotated[int, Field(ge=1, le=16)] = 4
    timeout: PositiveFloat = 30
    max_megabytes: PositiveFloat = 100
    skip: list[str] = Field(default_factory=list)


class DataSettings(Section):
    source: Annotated[str, Field(min_length=1)]
    columns: Columns = Columns()
    encoding: str = "utf-8"
    species: list[Name] = Field(default_factory=list)
    aliases: dict[Name, Name] = Field(default_factory=dict)
    min_count: PositiveInt = 1
    downloads: DownloadSettings = DownloadSettings()


class DedupSettings(Section):
    backbone: str


class SplitSettings(Section):
    ratios: tuple[PositiveFloat, NonNegativeFloat, NonNegativeFloat]
    imbalance: Annotated[float, Field(ge=1)] | None
