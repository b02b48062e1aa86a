"""Read a pretrained encoder that transformers can load."""

from pathlib import Path
from string import ascii_uppercase

from tsignal_plugin.errors import InputError
from tsignal_plugin.labels import WINDOW
from tsignal_plugin.model.config import EncoderConfig
from tsignal_plugin.model.encoder import Encoder, import_checkpoint


def load_base(folder: Path, read_layers: tuple[int, ...] | None) -> Encoder:
    """The encoder in `folder`, up to the last of `read_layers` (by default, its own last)."""
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(folder, local_files_only=True).float()
        tokeniser = AutoTokenizer.from_pretrained(folder, local_files_only=True)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: transformers cannot load this encoder: {error}") from error
    source = model.config
    if source.model_type not in ("esm", "bert") or getattr(source, "hidden_act", "gelu") != "gelu":
        raise InputError(f"{folder}: the encoder must be a BERT or ESM model with GELU")
    read_layers = read_layers or (source.num_hidden_layers,)
    if max(read_layers) > source.num_hidden_layers:
        raise InputError(f"{folder}: the encoder has only {source.num_hidden_layers} layers")

    esm = source.model_type == "esm"
    vocabulary = tokeniser.get_vocab()
    config = EncoderConfig(
        family=source.model_type,
        width=source.hidden_size,
        heads=source.num_attention_heads,
        feed_forward=source.intermediate_size,
        read_layers=read_layers,
        positions=0 if esm and source.position_embedding_type == "rotary" else WINDOW + 2,
        embedding_norm=not esm or bool(source.emb_layer_norm_before),
        # ESM was pretrained with 12% of its tokens zeroed, and scales down where none is.
        embedding_scale=0.88 if esm and source.token_dropout else 1,
        norm_eps=source.layer_norm_eps,
        vocabulary_size=source.vocab_size,
        token_ids={letter: vocabulary[letter] for letter in ascii_uppercase if letter in vocabulary}
        | {
            "start": tokeniser.cls_token_id,
            "end": tokeniser.eos_token_id if esm else tokeniser.sep_token_id,
            "pad": tokeniser.pad_token_id,
            "unknown": tokeniser.unk_token_id,
        },
    )
    encoder = Encoder(config)
    encoder.load_state_dict(import_checkpoint(config, model.state_dict()))
    return encoder
