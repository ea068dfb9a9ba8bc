"""A chat as the tokens that one model takes."""

from typing import Any

from jinja2 import TemplateError

from inference.errors import InputError
from inference.wizards.huggingface import Decoding
from inference.wizards.prompting import Chat

LONGEST_PROMPT = 8192  # Tokens.
CHOOSING = Decoding(max_new_tokens=12)


class Encoding:
    def __init__(self, tokenizer: Any, config: Any, decoding: Decoding) -> None:
        self.tokenizer, self.room = tokenizer, decoding.max_new_tokens
        positions = getattr(config.get_text_config(), "max_position_embeddings", LONGEST_PROMPT)
        self.longest = min(positions, self.tokenizer.model_max_length, LONGEST_PROMPT)
        reply = max(decoding.max_new_tokens, CHOOSING.max_new_tokens)
        if reply >= self.longest:
            raise InputError(f"`max_new_tokens` must be under this model's {self.longest} tokens.")
        self.longest -= 0 if config.is_encoder_decoder else reply

    def answer(self, text: str) -> list[int]:
        """A reply's tokens after the prompt's, with the one that ends it."""
        line = " " * (not self.tokenizer.chat_template) + self._as_text(" ".join(text.split()))
        tokens = self.tokenizer.encode(line, add_special_tokens=False, verbose=False)
        return [*tokens, self.tokenizer.eos_token_id][: self.room]

    def prompt(self, chat: Chat) -> list[int]:
        """The prompt's tokens. The oldest exchanges go until it fits, and then its start does."""
        first = chat[0]["role"] == "system"
        while len(tokens := self._encode(chat)) > self.longest and len(chat) > first + 1:
            chat = chat[:first] + chat[first + 2 :]
        return tokens[-self.longest :]

    def _encode(self, chat: Chat) -> list[int]:
        chat = [message | {"content": self._as_text(message["content"])} for message in chat]
        if not self.tokenizer.chat_template:
            ends = {"system": "\n\n", "user": "\nReply:", "assistant": "\n\n"}
            starts = {"assistant": " "}
            text = "".join(starts.get(m["role"], "") + m["content"] + ends[m["role"]] for m in chat)
            return list(self.tokenizer.encode(text, verbose=False))
        try:
            return self._templated(chat)
        except TemplateError:
            if chat[0]["role"] != "system":
                raise
        # Some templates, such as Gemma 2's, have no system role.
        opening = f"{chat[0]['content']}\n\n{chat[1]['content']}"
        return self._templated([{"role": "user", "content": opening}, *chat[2:]])

    def _templated(self, chat: Chat) -> list[int]:
        text = self.tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _as_text(self, text: str) -> str:
        """A person who types a control token, such as the end of a message, has typed text."""
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special and token.content in text:
                text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return text
