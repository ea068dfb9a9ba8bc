"""Fit the adapter that gives `default` its voice, on the best replies of grounded-train.

python -m benchmarks.wizard_fit_voice inference/wizards/weights/voice
"""

import random
import re
import sys
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.wizard_data import Row, given_sentence, rows
from inference.text import copied, f1, stems, unigrams
from inference.wizards.default import SETTINGS
from inference.wizards.prompting import Prompt

BATCH = 8
RATE = 2e-3
# Rank 2 in the upper layers keeps the file under 1 MB, and the backward pass short.
LORA = LoraConfig(
    r=2,
    lora_alpha=8,
    target_modules=["q_proj", "v_proj", "o_proj", "down_proj"],
    layers_to_transform=list(range(10, 32)),
)
# Stock phrases, and claims to a life that a model does not have.
UNWANTED = re.compile(
    r"\b(did you know|do know|but i know|all i know|lol|my (?!favou?rite)\w+|i (was|went|had|"
    r"live|work|used to|have been|grew))\b",
    re.IGNORECASE,
)


def worth_learning(row: Row) -> bool:
    """A tidy reply that rewords the sentence and brings in little else."""
    reply, sentence = row["reply"].strip(), row["sentence"] or ""
    known = f"{sentence} {' '.join(row['turns'])}"
    names = re.findall(r"\d+|(?<=[a-z,] )[A-Z][a-z]+", reply)
    if UNWANTED.search(reply) or any(name.lower() not in known.lower() for name in names):
        return False
    if not reply[:1].isupper() or not 6 <= len(unigrams(reply)) <= 30:
        return False
    new = len(stems(reply) - stems(known))
    if not sentence:
        return reply.endswith("?") or new <= 2
    return 0.22 <= f1(reply, sentence) <= 0.68 and new <= 5 and not copied(reply, [sentence])


def encode(tokenizer: Any, row: Row) -> tuple[list[int], list[int]]:
    chat = Prompt(**SETTINGS["prompt"]).chat(given_sentence(row), "", row["sentence"] or "")
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False)
    reply = re.sub(r" (?=[,.!?])", "", " ".join(row["reply"].split()))
    reply = re.sub(r"\bi\b", "I", reply) + "." * (reply[-1] not in '.!?"')
    return prompt, [*tokenizer.encode(reply), tokenizer.eos_token_id]


def main(out: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(SETTINGS["model"])
    base: Any = AutoModelForCausalLM.from_pretrained(SETTINGS["model"], dtype=torch.bfloat16)
    model = get_peft_model(base, LORA)
    pairs = [encode(tokenizer, row) for row in rows("grounded-train") if worth_learning(row)]
    pairs.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
    batches = [pairs[start : start + BATCH] for start in range(0, len(pairs), BATCH)]
    random.shuffle(batches)
    print(f"{len(pairs)} replies", flush=True)

    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, RATE, betas=(0.9, 0.98), weight_decay=0)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 8, 1 - step / len(batches))
    )
    for batch in (progress := tqdm(batches)):
        tokens = torch.zeros(len(batch), max(len(p) + len(r) for p, r in batch), dtype=torch.long)
        scored = torch.zeros_like(tokens, dtype=torch.bool)
        for row, (prompt, reply) in enumerate(batch):
            tokens[row, : len(prompt) + len(reply)] = torch.tensor(prompt + reply)
            scored[row, len(prompt) : len(prompt) + len(reply)] = True
        states = base.model(tokens[:, :-1], use_cache=False).last_hidden_state[scored[:, 1:]]
        loss = torch.nn.functional.cross_entropy(base.lm_head(states).float(), tokens[scored])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=loss.item())

    model.peft_config["default"].save_pretrained(str(out))
    weights = {name: tensor.half() for name, tensor in get_peft_model_state_dict(model).items()}
    save_file(weights, out / "adapter_model.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
