"""Prints pip constraints that hold each dependency in pyproject.toml at its lower bound."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
extras = [each for name, each in project["optional-dependencies"].items() if name != "dev"]
for requirements in (project["dependencies"], *extras):
    for requirement in requirements:
        name = requirement.partition(">=")[0].partition("[")[0]
        if name != project["name"]:
            bound = requirement.partition(">=")[2].partition(",")[0]
            assert bound, f"{requirement} needs a lower bound"
            print(f"{name}=={bound}")
