"""The workers that `actiond serve` starts when it is given no target."""


def bundled_targets() -> list[str]:
    return ["actiond_workers.image"]
