"""Small trained Wizards, from tiny random models of real architectures."""

import functools

import pytest

from inference.training import running
from tests.training import made

SMALL = {"epochs": 8, "batch": 16, "checks": 1, "patience": 20, "rate": 6e-3, "warm_up": 3}
CRGIS = SMALL | {"width": 32, "entity_width": 16, "rounds": 2, "epochs": 5, "walk_epochs": 6}
DESCRIBING, RECOMMENDING = ("templates", "sub"), ("crgis", "popularity", "graph-walk")


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    import torch
    import transformers

    source = transformers.AutoTokenizer.from_pretrained("openai-community/gpt2")
    texts = [
        text for row in made.turns() for text in (*row["turns"], row["sentence"], row["reply"])
    ]
    tokenizer = source.train_new_from_iterator(texts, 450, show_progress=False)
    tokenizer.add_eos_token = True
    tokens = {"vocab_size": len(tokenizer), "eos_token_id": 0, "bos_token_id": 0, "pad_token_id": 0}
    sizes = {"hidden_size": 64, "num_attention_heads": 2, "num_hidden_layers": 1}
    t5 = {"d_model": 64, "d_kv": 16, "d_ff": 128, "num_layers": 1, "num_heads": 4}
    kinds = {
        "encoder": (transformers.AutoModel, "bert", sizes | {"intermediate_size": 64}),
        "t5": (transformers.AutoModelForSeq2SeqLM, "t5", t5 | {"decoder_start_token_id": 0}),
        "causal": (transformers.AutoModelForCausalLM, "gpt2", sizes | {"initializer_range": 0.2}),
    }
    folders = {}
    for name, (loader, family, settings) in kinds.items():
        torch.manual_seed(0)
        folders[name] = str(tmp_path_factory.mktemp(name))
        config = transformers.AutoConfig.for_model(family, **tokens, **settings)
        loader.from_config(config).save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session")
def small_settings(bases):
    writer = SMALL | {"base": bases["t5"]}
    return {
        "memnet-retrieval": SMALL | {"base": bases["encoder"]},
        "memnet-end-to-end": writer,
        "memnet-two-stage": writer | {"ranker": bases["encoder"], "rate": 1.5e-2},
        "no-knowledge": writer,
        "ir": {},
        "tfidf": {},
        "dual-rnn": SMALL,
        "dual-lstm": SMALL | {"width": 32},
        "seq2seq": SMALL | {"width": 48, "rate": 2e-2},
        "templates": SMALL
        | {"states": 12, "templates": 12, "width": 24, "rate": 3e-2, "epochs": 3},
        "sub": {},
        "crgis": CRGIS,
        "popularity": {},
        "graph-walk": {},
        "finetune": SMALL | {"base": bases["causal"]},
    }


@pytest.fixture(scope="session")
def trained(tmp_path_factory, small_settings):
    """Gives the folder of a kind, which is trained on first use."""
    root = tmp_path_factory.mktemp("trained")
    turns = made.write(root / "turns.jsonl", made.turns())
    data = dict.fromkeys(DESCRIBING, made.descriptions(root / "records.csv"))
    data |= dict.fromkeys(RECOMMENDING, made.write(root / "films.jsonl", made.recommendations()))
    made.graph(root / "graph.tsv")

    @functools.cache
    def folder(kind):
        running.train(kind, data.get(kind, turns), root / kind, small_settings[kind])
        return root / kind

    return folder
