"""Lets commands share options: a parameter whose type is a dataclass stands for its fields."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import typer

from actiond.cli.options.variables import refuse_misspelt, variable_for


def option(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, show_envvar=False, **settings)


def at_home(path: str | Path) -> Path:
    """Nothing else expands the `~` in `--data=~/x`, `key=@~/x` or a file of variables."""
    return Path(path if os.path.lexists(path) else os.path.expanduser(path))


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Spread the groups out for Typer, and give each option its `ACTIOND_…` variable."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in own.items()
        if dataclasses.is_dataclass(parameter.annotation)
    }
    parameters = [parameter for name, parameter in own.items() if name not in groups]
    for group in groups.values():
        for parameter in inspect.signature(group).parameters.values():
            get_args(parameter.annotation)[1].rich_help_panel = group.__doc__
            parameters.append(parameter)
    variables = []
    for parameter in parameters:
        if isinstance(info := get_args(parameter.annotation)[1], typer.models.OptionInfo):
            info.envvar = variable_for(parameter.name)
            variables.append(info.envvar)

    @functools.wraps(command)
    def run(**values: Any) -> None:
        refuse_misspelt(variables)
        values |= {name: at_home(each) for name, each in values.items() if isinstance(each, Path)}
        for name, group in groups.items():
            fields = inspect.signature(group).parameters
            values[name] = group(**{field: values.pop(field) for field in fields})
        command(**values)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
