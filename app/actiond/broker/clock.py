"""The broker's two times, both fixed for the length of a turn."""


class Clock:
    def __init__(self, now: float) -> None:
        self.now = now
        # Peers are judged by the time that the broker spent serving, so that neither a freeze of
        # its own nor a jump of the wall clock makes them look silent.
        self.serving = 0.0

    def advance(self, now: float) -> None:
        self.serving += min(max(now - self.now, 0.0), 1.0)
        self.now = now
