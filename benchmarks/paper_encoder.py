"""Print the proteins a second of the TSignal paper's encoder: ProtBERT's shape, random weights,
stock transformers, fp32. Its decoder and its start-up are left out, in its favour."""

import sys
import time

import torch
from transformers import BertConfig, BertModel

PROTEINS, BATCH, TOKENS = 64, 16, 72
device = sys.argv[1]
config = BertConfig(
    vocab_size=30,
    hidden_size=1024,
    num_hidden_layers=30,
    num_attention_heads=16,
    intermediate_size=4096,
)
model = BertModel(config, add_pooling_layer=False).eval().to(device)
tokens = torch.randint(5, 25, (PROTEINS, TOKENS), device=device)
with torch.inference_mode():
    model(tokens[:1]).last_hidden_state.cpu()
    start = time.perf_counter()
    for batch in tokens.split(BATCH):
        model(batch).last_hidden_state.cpu()
print(PROTEINS / (time.perf_counter() - start))
