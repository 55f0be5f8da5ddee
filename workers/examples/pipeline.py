"""Fan-out and fan-in: count the words of each text in parallel, and add them up.

actiond serve workers/examples/pipeline.py
curl localhost:8000/tallies -H 'Prefer: wait=10' --json '{"texts": ["a b", "b c", ""]}'
"""

from collections import Counter
from typing import Any

from actiond import Abort, Context, StepFailed, action, prepare


@action()
def count_words(text: str) -> dict[str, int]:
    """Count each word of one text."""
    if not text.split():
        raise Abort("the text has no words")
    return Counter(text.lower().split())


@action(target="POST /tallies")
def tally(ctx: Context, texts: list[str]) -> dict[str, Any]:
    """Count the words of many texts. It holds no worker while they are counted."""
    children = [prepare(count_words, text=text) for text in texts]
    outcomes = ctx.gather("count", children, return_exceptions=True)
    counted = [each for each in outcomes if not isinstance(each, StepFailed)]
    return {"words": sum(map(Counter, counted), Counter()), "failed": len(texts) - len(counted)}
