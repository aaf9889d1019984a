"""`params.yaml` as typed, validated settings. The file holds the values; this module holds their rules."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from mineralid.data.settings import DataSettings, DedupSettings, SplitSettings
from mineralid.errors import UserError
from mineralid.section import Section
from mineralid.training.settings import TrainingSettings

# A wheel carries the project's top-level files in `template`; in a checkout they are two folders up.
PACKAGE = Path(__file__).parent
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]


class FusionSettings(Section):
    backbones: list[Literal["alexnet", "vgg16", "vgg19"]]


class Settings(TrainingSettings):
    data: DataSettings
    dedup: DedupSettings
    split: SplitSettings
    fusion: FusionSettings
    launcher: Annotated[str, Field(min_length=1)]


def load(path: Path = TEMPLATE / "params.yaml", overrides: Mapping[str, Any] | None = None) -> Settings:
    """Read and check the settings. `overrides` maps dotted keys, such as `cfl.gamma`, to values."""
    values = parse_value(path.read_bytes(), path.name)
    if not isinstance(values, dict):
        raise UserError(f"{path.name} holds no settings")
    for key, value in (overrides or {}).items():
        *parents, leaf = key.split(".")
        section: Any = values
        for parent in parents:
            section = section.get(parent)
            if not isinstance(section, dict):
                raise UserError(f"{key} is not a setting")
        section[leaf] = deepcopy(value)  # A later key may change part of it.
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise UserError(f"{path.name}: " + "; ".join(map(_describe, error.errors()))) from None


def parse_value(text: str | bytes, name: str = "the value") -> Any:
    try:
        # ruamel.yaml is what DVC uses. PyYAML would read the `3e-05` that `dvc exp run -S` writes as text.
        return YAML(typ="safe").load(text)
    except YAMLError as error:
        raise UserError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a setting"
    if problem["type"] == "missing":
        return f"{key} is missing"
    return f"{key} is {problem['input']!r}: {problem['msg'].removeprefix('Value error, ')}"
