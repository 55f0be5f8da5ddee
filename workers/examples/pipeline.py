"""Fan-out and fan-in: count the words of each text in parallel, and add them up.

actiond serve workers/examples/pipeline.py
curl localhost:8000/tallies -H 'Prefer: wait=10' --json '{"texts": ["a b", "b c", ""]}'
"""

from collections import Counter
from typing import Any

from actiond import Abort, Context, Defer, action


@action()
def count_words(text: str) -> dict[str, int]:
    """Count each word of one text."""
    if not text.split():
        raise Abort("the text has no words")
    return Counter(text.lower().split())


@action(target="POST /tallies")
def tally(texts: list[str], ctx: Context) -> dict[str, Any]:
    """Count the words of many texts."""
    if ctx.state is None:
        ids = [ctx.then({"@type": "CountWordsAction", "text": text}) for text in texts]
        raise Defer(after=ids, state="counting")  # holds no worker until they have all ended
    counted = [child["result"] for child in ctx.after if "result" in child]
    return {"words": sum(map(Counter, counted), Counter()), "failed": len(texts) - len(counted)}
