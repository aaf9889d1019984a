"""The exported graph: a model's network, followed by its calibration."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from mineralid.identify.scorers import restored_network
from mineralid.models.confidence import NEIGHBOURS
from mineralid.models.encoder import Encoding, OnnxEncoder
from mineralid.models.head import run_head
from mineralid.models.plausibility import plausibility
from mineralid.models.quantise import trace, write_onnx
from mineralid.models.saved import FromPixels, SavedModel

OUTPUTS = ["probabilities", "shortlist", "unknown"]


class Calibrated(nn.Module):
    """A network that gives features, logits and plausibilities, followed by its `Calibration`."""

    def __init__(self, network: nn.Module, model: SavedModel) -> None:
        super().__init__()
        self.network, self.calibration = network, model.card.calibration
        self.gallery = torch.tensor(model.gallery.features).float().T

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (features, logits, plausibilities), calibration = self.network(inputs), self.calibration
        probabilities = (logits / calibration.temperature).softmax(1)
        likeliest = probabilities >= probabilities.amax(1, keepdim=True)
        similarities = (features @ self.gallery).topk(min(NEIGHBOURS, self.gallery.shape[1]), 1).values.mean(1)
        unknown = calibration.unknown(calibration.familiarity(logits, similarities, plausibilities))
        return probabilities, (probabilities >= torch.tensor(calibration.cutoffs)) | likeliest, unknown


class Head(nn.Module):
    def __init__(self, model: SavedModel) -> None:
        super().__init__()
        self.weights = {name: torch.tensor(value) for name, value in model.weights.items()}

    def forward(self, fused: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fused = fused.half().float()  # It learned from features that were cached in 16 bits.
        return *run_head(self.weights, fused), plausibility(self.weights, fused)


class PixelNetwork(nn.Module):
    def __init__(self, model: SavedModel, source: FromPixels) -> None:
        super().__init__()
        self.network = restored_network(model, source)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, float]:
        features, logits = self.network(pixels)
        return features, logits, 0.0


def write_graph(model: SavedModel, path: Path) -> None:
    extractor = model.card.extractor
    if isinstance(extractor, FromPixels):
        write_onnx(Calibrated(PixelNetwork(model, extractor), model), extractor.view.size, path, OUTPUTS)
        return
    backbone = _backbone(extractor, path)
    trace(Calibrated(Head(model), model), {"fused": torch.zeros(2, len(model.weights["stem.mean"]))}, path, OUTPUTS)
    head = onnx.compose.add_prefix(onnx.load(path), "head/", rename_outputs=False)
    head.ir_version = backbone.ir_version
    onnx.save(onnx.compose.merge_models(backbone, head, [("fused", "head/fused")]), path)


def _backbone(encoding: Encoding, scratch: Path) -> onnx.ModelProto:
    """From `pixels` to `fused`, in the precision that the model was trained on: in 8 bits, the very same graph."""
    if encoding.precision == "int8":
        backbone = onnx.load(OnnxEncoder(encoding).graph)
        # A batch is rounded to 8 bits on one scale, so a photo's answer would depend on the photos beside it.
        backbone.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    else:
        write_onnx(encoding.network(), encoding.view.size, scratch)
        backbone = onnx.load(scratch)
    blocks = [output.name for output in backbone.graph.output]
    backbone.graph.node.append(onnx.helper.make_node("Concat", blocks, ["fused"], axis=1))
    del backbone.graph.output[:]
    backbone.graph.output.append(onnx.helper.make_tensor_value_info("fused", onnx.TensorProto.FLOAT, [None, None]))
    return backbone
