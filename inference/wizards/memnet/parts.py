"""The memory networks' Transformers: pretrained, or new at the paper's sizes."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers
from transformers import AutoConfig, AutoTokenizer

from inference.errors import InputError
from inference.training import Example, Origin
from inference.wizards.huggingface.loading import loading

SCRATCH = "scratch"
VOCABULARY = 8000
LONGEST_TEXT = 2000  # Characters that are worth tokenising.
DROPOUTS = ("dropout", "dropout_rate", "hidden_dropout_prob", "attention_probs_dropout_prob")


class Part(torch.nn.Module):
    """An encoder or an encoder-decoder, with its tokenizer. It is saved under `name`."""

    def __init__(
        self, name: str, base: str, origin: Origin, *, decoder: bool, dropout: float
    ) -> None:
        super().__init__()
        self.name, self.pretrained = name, base != SCRATCH
        loader: Any = transformers.AutoModelForSeq2SeqLM if decoder else transformers.AutoModel
        torch.manual_seed(random.getrandbits(60))
        if origin.folder:
            stored = origin.read(f"{name}.json")
            words = str(origin.folder / f"{name}-tokenizer.json")
            self.tokenizer = tokenizers.Tokenizer.from_file(words)
            self.model = loader.from_config(AutoConfig.for_model(**stored), dtype=torch.float32)
            if stored["own_head"]:  # Flan-T5's settings say that it is tied, and it is not.
                head = self.model.get_output_embeddings()
                head.weight = torch.nn.Parameter(head.weight.clone())
        elif self.pretrained:
            with loading(base):
                config = AutoConfig.from_pretrained(base)
                if config.is_encoder_decoder != decoder:
                    wanted = "an encoder-decoder, such as T5" if decoder else "an encoder"
                    raise InputError(f"This kind starts from {wanted}, and {base} is not one.")
                config.update({key: dropout for key in DROPOUTS if hasattr(config, key)})
                self.tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
                self.model = loader.from_pretrained(
                    base, config=config, use_safetensors=True, dtype=torch.float32
                )
            # Words that the data lacks stay in step with the rest, and each step is quicker.
            for table in (self.model.get_input_embeddings(), self.model.get_output_embeddings()):
                if table is not None:
                    table.requires_grad_(False)
        else:
            self.tokenizer = _new_tokenizer(origin.examples)
            self.model = loader.from_config(_new_config(self.tokenizer, decoder, dropout))
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # Typed by a person, "</s>" is text.
        self.encoder = self.model.get_encoder if decoder else lambda: self.model

    def tokens(self, texts: Sequence[str], most: int, *, end: bool = False) -> list[list[int]]:
        """Each text's first tokens, or its last, with the model's special tokens around them."""
        cut = [text[-LONGEST_TEXT:] if end else text[:LONGEST_TEXT] for text in texts]
        self.tokenizer.enable_truncation(most, direction="left" if end else "right")
        return [one.ids for one in self.tokenizer.encode_batch_fast(cut)]

    def padded(self, rows: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Tokens and their mask, (rows, length). Few lengths mean few kernels to prepare."""
        length, pad = -(-max(map(len, rows)) // 8) * 8, self.model.config.pad_token_id or 0
        tokens = torch.tensor([row + [pad] * (length - len(row)) for row in rows])
        mask = torch.arange(length) < torch.tensor([len(row) for row in rows])[:, None]
        return tokens.to(self.model.device), mask.to(self.model.device)

    def encode(self, rows: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Token states (rows, length, width), and their mask."""
        tokens, mask = self.padded(rows)
        return self.encoder()(input_ids=tokens, attention_mask=mask).last_hidden_state, mask

    def save(self, folder: Path) -> None:
        head, words = self.model.get_output_embeddings(), self.model.get_input_embeddings()
        self.model.config.own_head = head is not None and head.weight is not words.weight
        self.model.config.to_json_file(folder / f"{self.name}.json", use_diff=False)
        self.tokenizer.save(str(folder / f"{self.name}-tokenizer.json"))


def _new_tokenizer(examples: Sequence[Example]) -> Any:
    """Lower-cased byte pairs, so that no script is unknown."""
    texts = {text for one in examples for text in (one.reply, *one.request.turns)}
    texts |= {s for one in examples for p in one.request.passages for s in p.sentences}
    made = tokenizers.ByteLevelBPETokenizer(add_prefix_space=True, lowercase=True)
    special = ["<s>", "<pad>", "</s>"]
    made.train_from_iterator(sorted(texts), VOCABULARY, 2, False, special)
    tokenizer = tokenizers.Tokenizer.from_str(made.to_str())
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", 2)]
    )
    return tokenizer


def _new_config(tokenizer: Any, decoder: bool, dropout: float) -> Any:
    sizes = {"vocab_size": tokenizer.get_vocab_size(), "pad_token_id": 1}
    if not decoder:
        sizes |= {"hidden_size": 300, "num_hidden_layers": 4, "num_attention_heads": 6}
        sizes |= {"intermediate_size": 1200, "attention_probs_dropout_prob": 0}
        return AutoConfig.for_model("bert", hidden_dropout_prob=dropout, **sizes)
    for side in ("encoder", "decoder"):
        sizes |= {f"{side}_layers": 5, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 512}
    return AutoConfig.for_model(
        "mbart",
        d_model=256,
        dropout=dropout,
        scale_embedding=True,
        decoder_start_token_id=2,
        **sizes,
    )
