"""OpenAI-compatible endpoints on loopback: a scripted one, and llama.cpp's own server."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from tests.support.services import Process, free_port, program


def completion(content="Bees dance.", finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 90, "completion_tokens": 12}
    usage["completion_tokens_details"] = {"reasoning_tokens": 8}
    return 200, {}, {"model": "mock-2027-01", "choices": [choice], "usage": usage}


class Scripted(ThreadingHTTPServer):
    """Gives the (status, headers, body) in `script` in order, and then what `answer` returns."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.seen, self.answer = [], [], lambda body: completion()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.seen.append(
            {"path": self.path, "headers": self.headers, "body": body, "at": time.monotonic()}
        )
        status, headers, answer = server.script.pop(0) if server.script else server.answer(body)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    def log_message(self, *args):
        pass


class LlamaServer(Process):
    KEY = "llama-test-key"

    def __init__(self, folder):
        server, port = program("llama-server"), free_port()
        write_gguf("HuggingFaceTB/SmolLM2-135M-Instruct", folder / "smol.gguf")
        self.url = f"http://127.0.0.1:{port}/v1"
        options = f"--port {port} --api-key {self.KEY} --threads 1 --ctx-size 4096 --no-warmup"
        super().__init__(
            [server, "-m", "smol.gguf", *options.split()], folder / "log", port, cwd=folder
        )

    def answers(self):
        return super().answers() and httpx.get(f"{self.url}/health", trust_env=False).is_success


def write_gguf(name, path):
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    folder = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(path, "llama")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    tokens = sorted(vocabulary, key=vocabulary.get)
    out.add_token_list(tokens)
    control, normal = gguf.TokenType.CONTROL, gguf.TokenType.NORMAL
    out.add_token_types([control if token.startswith("<|") else normal for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, tensor in load_file(folder / "model.safetensors").items():
        if count := heads.get(key.split(".")[-2]):  # llama.cpp rotates neighbours, not halves.
            tensor = tensor.unflatten(0, (count, 2, -1)).transpose(1, 2).flatten(0, 2)
        stored = tensor.half() if tensor.dim() > 1 else tensor.float()
        out.add_tensor(names.get_name(key, (".weight",)), stored.numpy())
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
