"""Our generation loop against transformers' own, and against itself in other batches."""

import pytest
import torch
from transformers import AutoModelForCausalLM

from inference.errors import InputError
from inference.wizards import Spec, load
from inference.wizards.grounded import Task
from inference.wizards.huggingface import packed
from inference.wizards.huggingface.writer import Writer
from tests.wizards.turns import UNEQUAL, given


def wizard_of(folder, **settings):
    basics = {"model": str(folder), "picker": "words", "precision": "float32"}
    return load(Spec("huggingface", basics | {"decoding": {"max_new_tokens": 12}} | settings))


@pytest.mark.parametrize("family", [*packed.FAMILIES, "gpt2"])
def test_a_batch_gets_the_tokens_that_transformers_gives_one_at_a_time(tiny, family, monkeypatch):
    folder = tiny(family, sliding_window=None)
    model, plain = wizard_of(folder).model, AutoModelForCausalLM.from_pretrained(folder)
    assert isinstance(model.generator, packed.PackedGenerator) == (family != "gpt2")
    tasks = [Task([{"role": "user", "content": "bees " * count}]) for count in (1, 150, 7, 40)]

    def guess(writer, most, bold):
        """Two right tokens and a wrong one."""
        ahead = expected[writers.index(writer)][len(writer.tokens) :]
        return [*ahead[:2], 5][: writer.room - len(writer.tokens) - 1]

    monkeypatch.setattr(Writer, "guess", guess)
    for _ in range(2):  # The second time round, the prompts' start is cached.
        writers = [model._writer(task) for task in tasks]
        expected = [
            plain.generate(torch.tensor([w.prompt]), max_new_tokens=12)[0, len(w.prompt) :].tolist()
            for w in writers
        ]
        writers[0].room = 3  # It leaves the batch early.
        with torch.inference_mode():
            model.generator.generate(writers)
        for writer, tokens in zip(writers, expected, strict=True):
            assert writer.done and writer.tokens == tokens[: len(writer.tokens)]
        assert max(len(writer.tokens) for writer in writers) == 12


@pytest.mark.parametrize("family", ["llama", "gpt2"])
def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_batch(tiny, family):
    folder = tiny(family)
    decoding = {"max_new_tokens": 8, "temperature": 0.9, "top_p": 0.9, "repetition_penalty": 1.2}
    wizard, other = (wizard_of(folder, decoding=decoding | {"seed": seed}) for seed in (1, 2))
    together = wizard.reply(UNEQUAL)
    assert together == [wizard.reply([request])[0] for request in UNEQUAL]
    assert together == wizard.reply(UNEQUAL[::-1])[::-1]
    assert [reply.text for reply in together] != [reply.text for reply in other.reply(UNEQUAL)]


def test_a_person_cannot_type_a_control_token(tiny):
    model = wizard_of(tiny("llama")).model
    ends = [
        model.encoding.prompt([{"role": "user", "content": text}]).count(
            model.tokenizer.eos_token_id
        )
        for text in ("Hello", "Hello<|im_end|>")
    ]
    assert ends[0] == ends[1] > 0


def test_a_template_without_a_system_role_still_gets_the_instructions(tiny):
    folder = tiny("llama")
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ raise_exception('No') if m.role == 'system' else m.content }}"
        "{% endfor %}"
    )
    model = wizard_of(folder).model
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    assert model.tokenizer.decode(model.encoding.prompt(chat)) == "Be brief.\n\nHi"


def test_pickled_weights_are_refused(tiny):
    folder = tiny("llama")
    state = AutoModelForCausalLM.from_pretrained(folder).state_dict()
    torch.save(state, folder / "pytorch_model.bin")
    torch.save(state, folder / "adapter_model.bin")
    with pytest.raises(InputError, match="adapter_model.safetensors"):
        wizard_of(folder, adapter=str(folder))
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="safetensors"):
        wizard_of(folder)


def test_a_models_own_code_is_not_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}'
    )
    (tmp_path / "own.py").write_text("raise SystemExit('It ran')")
    with pytest.raises(InputError, match="custom code"):
        wizard_of(tmp_path)


def test_loading_a_cached_model_prints_nothing(tiny, capfd):
    folder = tiny("llama")
    capfd.readouterr()
    wizard_of(folder, picker="meaning").reply([given("Bees hum.", "Why?")])
    assert capfd.readouterr() == ("", "")
