"""Reduced precision for the encoder's matrix products, which are nearly all of the work."""

import copy

import torch
from torch import Tensor, nn

from tsignal_plugin.errors import InputError
from tsignal_plugin.model.encoder import Encoder

HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
# Shows int8 the usual size of each channel: the starts of preproinsulin (UniProt P01308) and
# ubiquitin (P0CG48).
SAMPLE = (
    "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKT",
    "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGR",
)


def choose_device(name: str) -> torch.device:
    """`cuda` is the first GPU that CUDA_VISIBLE_DEVICES leaves."""
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        cause = (
            "see nvidia-smi and CUDA_VISIBLE_DEVICES"
            if torch.version.cuda
            else "this torch is a CPU build"
        )
        raise InputError(f"device cuda: no GPU was found ({cause}); choose auto or cpu")
    return torch.device("cpu")


def fastest_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "fp16"
    # Without the native instructions, bf16 is emulated at an eighth of fp32's speed.
    if torch.cpu._is_avx512_bf16_supported():
        return "bf16"
    if torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available():
        return "int8"
    return "fp32"


class Int8Linear(nn.Module):
    """Scales each token by itself, so that a protein's result does not depend on its batch."""

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        # A few channels are fifty times the rest and would take all of a token's range. Centre
        # each, and move half of its spread into the weights (SmoothQuant, Xiao et al. 2023).
        spread, centre = torch.std_mean(sample.flatten(0, -2), 0)
        spread = (spread + spread.mean()).clamp(min=1e-6)
        self.gain = (linear.weight.square().mean(0).sqrt().clamp(min=1e-6) / spread).sqrt()
        self.offset = -centre * self.gain
        self.bias = linear(centre)
        weight = linear.weight / self.gain
        # Seven bits: AVX2 adds pairs of products in 16 bits, and eight would overflow them.
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / 63
        rounded = weight.div_(self.scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.int64)
        # Inputs are shifted by 128 to be unsigned. This takes the shift out of the product.
        self.unshift = -128 * self.scales * rounded.sum(1)

    def forward(self, x: Tensor) -> Tensor:
        x = torch.addcmul(self.offset, x, self.gain)
        step = torch.maximum(x.amax(-1, True), -x.amin(-1, True)).clamp_(min=1e-12).div_(127)
        # Conversion through int16 is vectorised; straight to uint8 it is not.
        unsigned = x.mul_(step.reciprocal()).add_(128.5).to(torch.int16).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 0, self.packed, self.scales, self.zero_points, self.unshift,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, y, step, out=y)


class HalfLinear(nn.Module):
    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight.detach().to(dtype), linear.bias.detach().to(dtype)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x.to(self.weight.dtype), self.weight, self.bias)


@torch.no_grad()
def reduced(encoder: Encoder, precision: str) -> Encoder:
    """A copy for prediction. Sums and norms stay in fp32, and share the original's weights."""
    if precision == "fp32":
        return encoder
    twin = copy.deepcopy(encoder, memo={id(weight): weight for weight in encoder.parameters()})
    names = {layer: name for name, layer in twin.named_modules() if isinstance(layer, nn.Linear)}
    if precision == "int8":
        samples: dict[nn.Module, Tensor] = {}
        hooks = [
            layer.register_forward_pre_hook(lambda layer, x: samples.update({layer: x[0]}))
            for layer in names
        ]
        twin(SAMPLE)
        for hook in hooks:
            hook.remove()
    for layer, name in names.items():
        if precision == "int8":
            twin.set_submodule(name, Int8Linear(layer, samples.pop(layer)))
        else:
            twin.set_submodule(name, HalfLinear(layer, HALF_TYPES[precision]))
    return twin
