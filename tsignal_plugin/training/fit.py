"""The optimisation loop: seeded, resumable, with stochastic weight averaging."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tsignal_plugin.files import whole_file
from tsignal_plugin.labels import ORGANISMS
from tsignal_plugin.model.decoder import MATURE, number_residues
from tsignal_plugin.model.network import Encode, Network
from tsignal_plugin.training.examples import Curriculum, Example
from tsignal_plugin.training.recipe import Recipe

log = logging.getLogger(__name__)


def loss(network: Network, encode: Encode, batch: Sequence[Example], short: bool) -> Tensor:
    """With `short`, the decoder stops soon after the batch's last cut, which saves it a third."""
    sequences = [example.sequence for example in batch]
    states = encode(sequences)
    device = states.device
    residues = number_residues(sequences).to(device)
    organisms = torch.tensor([ORGANISMS.index(e.organism) for e in batch], device=device)
    steps = 8 + max(example.signal_length for example in batch) if short else None
    previous = pad_sequence([torch.from_numpy(e.previous[:steps]) for e in batch], True).to(device)
    targets = pad_sequence([torch.from_numpy(e.targets[:steps]) for e in batch], True).to(device)
    total = states.new_zeros((), dtype=torch.float32)
    for decoder in network.decoders:
        labels = decoder(decoder.remember(states, residues, organisms), previous).float()
        labels = torch.cat([labels, labels[..., MATURE].logsumexp(-1, True)], -1)
        total = total - (targets * labels).sum() / len(batch)
    return total


def rate(progress: float, recipe: Recipe) -> float:
    """The share of the peak learning rate."""
    corners = [0, recipe.warm_up, max(recipe.warm_up, 1 - recipe.averaged)]
    return float(np.interp(progress, corners, [0, 1, recipe.final_rate]))


def fit(
    network: Network, encode: Encode, curriculum: Curriculum, state_file: Path, save_every: float
) -> None:
    """Train `network` in place, going on from `state_file` if there is one."""
    recipe, device = curriculum.recipe, network.encoder.tokens.device
    network.encoder.requires_grad_(not recipe.frozen)
    weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
    optimiser = torch.optim.AdamW(
        [
            {
                "params": [
                    w for n, w in weights.items() if n.startswith(part) and (w.dim() > 1) == matrix
                ],
                "peak": peak,
                "weight_decay": recipe.weight_decay * matrix,
            }
            for part, peak in (("encoder", recipe.encoder_rate), ("decoders", recipe.decoder_rate))
            for matrix in (True, False)
        ],
        betas=(0.9, 0.98),
        fused=True,
    )
    average = {name: torch.zeros_like(weight) for name, weight in weights.items()}
    step = averaged = 0
    if state_file.exists():
        state = torch.load(state_file, device, weights_only=True)
        network.load_state_dict(state["weights"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        average, step, averaged = state["average"], state["step"], state["averaged"]
        log.info("resuming at step %d", step)

    batches = curriculum.batches(0)
    per_epoch = len(batches)
    steps = per_epoch * recipe.epochs
    interval = max(1, per_epoch // recipe.averages_per_epoch)
    # bf16 pays only where the hardware has it.
    cuda = device.type == "cuda"
    bf16 = torch.cuda.is_bf16_supported(False) if cuda else torch.cpu._is_avx512_bf16_supported()
    network.train()
    saved, losses, loaded = time.monotonic(), [], 0
    while step < steps:
        epoch, index = divmod(step, per_epoch)
        if epoch != loaded:
            batches, loaded = curriculum.batches(epoch), epoch
        torch.manual_seed(recipe.seed * 1_000_003 + step)  # so no generator's state needs saving
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * rate((step + 0.5) / steps, recipe)
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            value = loss(network, encode, batches[index], short=step % 3 > 0)
        value.backward()
        for part in (network.encoder, *network.decoders):
            torch.nn.utils.clip_grad_norm_(part.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(value.item() / recipe.decoders)
        step += 1

        if steps - step <= recipe.averaged * steps and (steps - step) % interval == 0:
            averaged += 1
            for name, weight in weights.items():
                average[name].lerp_(weight.detach(), 1 / averaged)
        if step == steps or time.monotonic() - saved >= save_every:
            state = {
                "weights": {name: weight.detach() for name, weight in weights.items()},
                "optimiser": optimiser.state_dict(),
                "average": average,
                "step": step,
                "averaged": averaged,
            }
            with whole_file(state_file) as temporary:
                torch.save(state, temporary)
            log.info("step %d of %d, loss %.3f", step, steps, np.mean(losses))
            saved, losses = time.monotonic(), []
    # Rounded as they will be stored, so that calibration sees the model that users get.
    network.load_state_dict({name: w.half() for name, w in average.items()}, strict=False)
    network.eval().requires_grad_(False)
