"""What a backbone with a text tower already knows about each species, from its name alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from mineralid.files import code_digest, fingerprint, read_json
from mineralid.models.cache import Blocks, cached
from mineralid.models.head import unit
from mineralid.models.hub import WEIGHTS, locate

PROMPTS = ("{}", "a photo of {}, a mineral.", "{} mineral specimen", "raw {} stone")
RIVAL_PROMPTS = ("{} mineral specimen",)  # One, because there are many of them to read.
RIVALS = Path(__file__).with_name("rivals.txt")
TOKENIZER = ("tokenizer_config.json", "tokenizer.json")


def reads_text(backbone: str, revision: str) -> bool:
    return read_json(locate(backbone, revision, WEIGHTS[:1]) / WEIGHTS[0]).get("model_type") == "siglip"


def embed_names(backbone: str, revision: str, species: Sequence[str], prompts: Sequence[str] = PROMPTS) -> np.ndarray:
    """(pooled width, species) unit vectors."""
    names = [name.lower().replace("_", " ") for name in species]

    def compute(missing: list[int]) -> Iterator[Blocks]:
        from mineralid.models.backbones.siglip import TextTower

        tower = TextTower(locate(backbone, revision, WEIGHTS + TOKENIZER))
        for position in missing:
            sentences = [prompt.format(names[position]) for prompt in prompts]
            yield [unit(unit(tower(sentences).numpy()).mean(0))]

    key = fingerprint(backbone, revision, prompts, code_digest("models/names.py", "models/backbones/siglip.py"))
    entries = cached(key, names, compute, "Reading minerals' names")
    return np.stack([blocks[0] for blocks in entries], axis=1)


def embed_rivals(backbone: str, revision: str) -> np.ndarray:
    """The names of well-known minerals. A photo that suits one of these best may be of no species that was learned."""
    return embed_names(backbone, revision, RIVALS.read_text("utf-8").splitlines(), RIVAL_PROMPTS)
