"""A loopback server that speaks OpenAI's wire format, with answers in the shapes that vLLM gives."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    body: dict
    authorization: str | None


def failure(status, message, headers=None, code=None):
    return status, {"error": {"message": message, "code": code}}, headers or {}


@contextlib.contextmanager
def serving(answer):
    """Serve `answer(request)`, which gives a reply, or a status, a reply and headers. Yield the URL and requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            request = Request(self.path, body, self.headers["Authorization"])
            requests.append(request)
            reply = answer(request)
            status, reply, headers = reply if isinstance(reply, tuple) else (200, reply, {})
            encoded = json.dumps(reply).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(encoded), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(encoded)

        def do_GET(self):
            self.do_POST()

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def completions_of(folder):
    """Answer with a saved model, by plain calls to transformers that share no code with the local path."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()
    context = model.config.max_position_embeddings
    lock = threading.Lock()

    def answer(request):
        with lock, torch.inference_mode():
            prompt = tokenizer(request.body["prompt"])["input_ids"]
            if len(prompt) + request.body["max_tokens"] > context:
                return failure(400, f"This model's maximum context length is {context} tokens.")
            ids = list(prompt)
            for _ in range(request.body["max_tokens"]):
                distributions = model(torch.tensor([ids])).logits[0].log_softmax(-1)
                ids.append(int(distributions[-1].argmax()))
                if ids[-1] == tokenizer.eos_token_id:
                    break
            decoding = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
            choice = {
                "index": 0,
                "text": tokenizer.decode(ids, **decoding)[len(tokenizer.decode(prompt, **decoding)) :],
            }
            if request.body.get("echo"):
                scores = distributions[range(len(ids) - 1), ids[1:]].tolist()
                choice["text"] = request.body["prompt"] + choice["text"]
                choice["logprobs"] = {"tokens": tokenizer.convert_ids_to_tokens(ids), "token_logprobs": [None, *scores]}
        return {
            "choices": [choice],
            "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(ids) - len(prompt)},
        }

    return answer
