import re
from pathlib import Path

import pytest

from inference.wizards import BUILT_IN, load
from tests.wizards.servers import LlamaServer, Scripted

DOCS = Path(__file__).parents[2] / "docs/reference/wizards.md"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS.read_text(), re.DOTALL)


@pytest.fixture
def server():
    with Scripted() as made:
        yield made
        made.shutdown()


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    made = LlamaServer(folder)
    yield made
    made.kill()
    (folder / "smol.gguf").unlink()


@pytest.fixture(scope="session")
def default():
    return load(BUILT_IN["default"])


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Makes a folder with a small random model of a real architecture."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    source = AutoTokenizer.from_pretrained(BUILT_IN["default"].settings["model"])
    tokenizer = source.train_new_from_iterator([DOCS.read_text()], 600, show_progress=False)

    def make(family, **sizes):
        folder = tmp_path_factory.mktemp(family)
        sizes |= {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
        sizes |= {"num_key_value_heads": 2, "head_dim": 8, "intermediate_size": 64}
        tokens = {"vocab_size": len(tokenizer), "eos_token_id": 2, "bos_token_id": 1}
        config = AutoConfig.for_model(family, initializer_range=0.3, **sizes, **tokens)
        torch.manual_seed(0)
        AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The example in the docs, laid out as pip would install it."""
    (example,) = blocks("python")
    (project,) = [block for block in blocks("toml") if "entry-points" in block]
    group, line = re.search(r'entry-points\."(.*)"\]\n(.*)', project).groups()
    (tmp_path / "quizmaster.py").write_text(example)
    (info := tmp_path / "quizmaster-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: quizmaster\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{line}\n".replace('"', ""))
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path
