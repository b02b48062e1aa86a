"""Tiny random encoders, saved as transformers saves real ones."""

import torch
import transformers
from support import RESIDUES

SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}


def save_encoder(folder, family, **settings):
    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    settings = SIZES | {"initializer_range": 0.2} | settings
    if family == "bert":
        tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *RESIDUES, "X"]
        model = transformers.BertModel(transformers.BertConfig(vocab_size=len(tokens), **settings))
    else:
        tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *RESIDUES, "X", "<mask>"]
        config = transformers.EsmConfig(
            vocab_size=len(tokens), pad_token_id=1, mask_token_id=25, **settings
        )
        model = transformers.EsmModel(config)
    for weight in model.parameters():  # biases and norms start out too plain to show a mix-up
        weight.data += 0.05 * torch.randn_like(weight)
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(tokens))
    return model.eval()
