"""A model that loads once and streams its tokens: here, a tiny Markov chain.

actiond serve workers/examples/model.py
curl localhost:8000/completions --json '{"prompt": "the"}'

The tokens are the `output` events at the answer's `execution.eventsUrl`. To teach it your own
words, give `--config` a file with `text = "…"` under `[Writer]`.
"""

import random
from itertools import pairwise

from actiond import Context, Worker, action

TEXT = "the queue feeds the worker and the worker tells the client that the queue is short"


class Writer(Worker):
    def setup(self) -> None:
        self.words: list[str] = self.config.get("text", TEXT).split()
        self.followers: dict[str, list[str]] = {}
        for word, follower in pairwise(self.words):
            self.followers.setdefault(word, []).append(follower)

    @action("WriteAction", target="POST /completions", timeout=60)
    def write(self, prompt: str, ctx: Context, tokens: int = 20, seed: int | None = None) -> str:
        """Continue a text."""
        chance, word, text = random.Random(seed), prompt.rpartition(" ")[2], ""
        for _ in range(tokens):
            ctx.sleep(0.02)  # stands for inference
            word = chance.choice(self.followers.get(word, self.words))
            ctx.output(f" {word}")
            text += f" {word}"
        return text
