"""The encoder against transformers, and one-pass decoding against a step-by-step reference."""

import pytest
import torch
from support import ATPF, GOOD, LPP, TORA, mutants
from tiny import save_encoder
from torch.nn import functional as F

from tsignal_plugin.labels import PEPTIDES
from tsignal_plugin.model.config import NetworkConfig
from tsignal_plugin.model.decoder import BOS, MATURE, number_residues
from tsignal_plugin.model.network import Network, Reading
from tsignal_plugin.model.precision import fastest_precision, reduced
from tsignal_plugin.training.base import load_base
from tsignal_plugin.training.recipe import load_recipe

pytestmark = pytest.mark.usefixtures("no_gradients")


@pytest.fixture
def no_gradients():
    with torch.no_grad():
        yield


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("bert", {}),
        ("esm", {"position_embedding_type": "rotary", "token_dropout": True}),
        ("esm", {"position_embedding_type": "absolute", "emb_layer_norm_before": True}),
    ],
)
def test_the_encoder_equals_that_of_transformers(tmp_path, family, settings):
    theirs = save_encoder(tmp_path, family, num_hidden_layers=3, **settings)
    ours = load_base(tmp_path, (1, 2))
    sequences = [GOOD, "MKXLV"]
    tokens = ours.tokenise(sequences)
    mask = tokens != ours.config.token_ids["pad"]
    layers = theirs(tokens, attention_mask=mask.long(), output_hidden_states=True).hidden_states
    expected = F.layer_norm(torch.stack(layers[1:3], 2)[:, 1:-1], [32])
    for sequence, got, wanted in zip(sequences, ours(sequences), expected, strict=True):
        torch.testing.assert_close(got[: len(sequence)], wanted[: len(sequence)], atol=1e-4, rtol=0)


def step_by_step(decoder, memory, peptide):
    """Feed the decoder one label at a time, as the paper does."""
    labels, alive, ends = [BOS], 1.0, []
    first = decoder(memory, torch.tensor([labels]))[0, -1].exp()
    while len(labels) < memory.one_hot.shape[1]:
        labels.append(peptide)
        step = decoder(memory, torch.tensor([labels]))[0, -1].exp()
        cut = step[MATURE].sum() / (step[MATURE].sum() + step[peptide])
        ends.append(alive * cut)
        alive = alive * (1 - cut)
    return torch.tensor([first[MATURE].sum(), *first[: len(PEPTIDES)]]), torch.tensor(
        [*ends, alive]
    )


def assert_decodings_agree(network, sequence, peptide):
    ((decoder, memory, _),) = Reading(
        [network], [network.encoder([sequence])], [sequence], "unknown"
    ).members
    kinds, sites = step_by_step(decoder, memory, peptide)
    torch.testing.assert_close(decoder.kinds(memory)[0].exp(), kinds, atol=1e-5, rtol=0)
    torch.testing.assert_close(
        decoder.sites(memory, torch.tensor([peptide]))[0].exp(), sites, atol=1e-5, rtol=0
    )


@pytest.mark.parametrize(
    ("sequence", "peptide"), [(GOOD, 0), (LPP[:70], 1), (TORA[:70], 2), (GOOD[:20], 4)]
)
def test_one_pass_equals_step_by_step(predictor, sequence, peptide):
    assert_decodings_agree(predictor.model.networks[0], sequence, peptide)


def test_topology_equals_step_by_step(predictor):
    model, head = predictor.model, ATPF[:70]
    reading, labels = model.read(model.exact, [head], "gram-negative"), [BOS]
    for _ in head:
        labels.append(
            MATURE.start + int(reading.labels(torch.tensor([labels]))[0, -1, MATURE].argmax())
        )
    assert len(set(labels)) > 2
    assert (reading.topology(0, 0, len(head)).argmax(-1) + MATURE.start).tolist() == labels[1:]


def test_the_setting_of_the_paper_on_a_tiny_bert(tmp_path):
    save_encoder(tmp_path, "bert", hidden_size=1024, num_hidden_layers=1)
    encoder = load_base(tmp_path, None)
    network = Network(
        NetworkConfig(encoder=encoder.config, decoder=load_recipe("paper").decoder)
    ).eval()
    network.encoder, (decoder,) = encoder, network.decoders
    decoder.initialise()
    assert [(layer.heads, layer.up.weight.shape) for layer in decoder.layers] == [
        (16, (4096, 1152))
    ] * 3
    assert decoder.output.weight.shape == (8, 1152 + 21)
    assert_decodings_agree(network, GOOD[:8], 0)


def test_padding_in_training_changes_nothing(predictor):
    network = predictor.model.networks[0]

    def labels(sequences):
        organisms = torch.zeros(len(sequences), dtype=torch.long)
        memory = network.decoders[0].remember(
            network.encoder(sequences), number_residues(sequences), organisms
        )
        return network.decoders[0](memory, torch.tensor([[BOS] + [0] * 29] * len(sequences)))[0]

    torch.testing.assert_close(
        labels([GOOD[:30]]), labels([GOOD[:30], TORA[:70]]), atol=1e-3, rtol=0
    )


@pytest.mark.parametrize("precision", ["int8", "bf16", "fp16"])
def test_reduced_precision_is_close_whatever_shares_the_batch(predictor, precision):
    if precision == "int8" and fastest_precision(torch.device("cpu")) == "fp32":
        pytest.skip("this CPU has no int8 path")
    encoder = predictor.model.networks[0].encoder
    fast, heads = reduced(encoder, precision), [sequence[:50] for sequence in mutants(3)]
    together = fast(heads)
    assert 0 < (together - encoder(heads)).square().mean().sqrt() < 0.05
    assert (together[0] - fast(heads[:1])[0]).square().mean().sqrt() < 0.02
