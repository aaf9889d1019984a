"""Identify minerals from hand-specimen photos, rare species included."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mineralid.data.photos import BadPhoto
    from mineralid.errors import UserError
    from mineralid.identify.answer import Answer
    from mineralid.identify.explanation import Explanation
    from mineralid.identify.identifier import Identifier

__version__ = "0.2.0"
__all__ = ["Answer", "BadPhoto", "Explanation", "Identifier", "UserError"]

# Set before the libraries that read them are imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """The Python API is imported on first use, so that commands and stages start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'mineralid' has no attribute {name!r}")
    return getattr(import_module("mineralid.identify.identifier"), name)
