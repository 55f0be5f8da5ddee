"""Queues nothing, which leaves the cost of FastAPI and of validating the body."""


async def submit(number, text, wait):
    return "", {"number": number, "text": text} if wait else None


async def stored():
    return 0
