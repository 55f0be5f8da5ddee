"""The exceptions that end an attempt, and how any exception is shown in an action."""

import contextlib
import traceback

from actiond.model.jsontext import Document

_MAX_DESCRIPTION = 8_000
_MAX_STACK = 32_000


class Abort(Exception):
    """Fail the action, with no retry. Whoever submitted it is shown `reason`."""

    def __init__(self, reason: str = "", code: int | str | None = None) -> None:
        super().__init__(reason)
        if code is not None:
            self.code = code


class InvalidInput(Abort):
    """The action does not fit the handler's parameters."""


class OutputTooLarge(Abort):
    """The handler has streamed more than an action may."""


class InvalidResult(Exception):
    """What the handler returned cannot be stored."""


class Timeout(Exception):
    """What `on_failed` is given for an attempt that was stopped for taking too long."""


class Canceled(BaseException):
    """The attempt has been asked to stop. `except Exception` lets it pass."""


def errors_in(error: BaseException) -> list[BaseException]:
    """The error itself, or the members of a plain exception group, such as a TaskGroup raises."""
    if isinstance(error, BaseExceptionGroup) and type(error).__module__ == "builtins":
        return [each for member in error.exceptions for each in errors_in(member)]
    return [error]


def code_of(error: BaseException) -> int | str | None:
    # An exit status is no error code: sys.exit(-1) must not retire the process.
    if not isinstance(error, SystemExit):
        with contextlib.suppress(Exception):
            code = getattr(error, "code", None)
            if isinstance(code, str):
                return code[:200]
            if isinstance(code, int) and not isinstance(code, bool) and code.bit_length() < 64:
                return int(code)
    return None


def is_fatal(error: BaseException) -> bool:
    """Whether the error says that its process must be replaced."""
    return any(isinstance(code, int) and code < 0 for code in map(code_of, errors_in(error)))


def describe(error: BaseException) -> str:
    name = type(error).__name__
    try:
        if isinstance(error, SystemExit):
            return _shortened(f"the handler called sys.exit({error.code!r})", _MAX_DESCRIPTION)
        return _shortened(str(error) or name, _MAX_DESCRIPTION)
    except BaseException as fault:
        return f"the message of this {name} cannot be read: str() raised {type(fault).__name__}"


def stack_of(error: BaseException) -> str:
    """From the first frame that is not the attempt runner's."""
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    try:
        lines = traceback.format_exception(type(error), error, frames)
    except BaseException:  # formatting reads attributes that the exception's class may define
        lines = traceback.format_tb(frames)
    return _shortened("".join(lines), _MAX_STACK)


def error_document(error: BaseException) -> Document:
    document: Document = {
        "@type": "Error",
        "name": type(error).__name__,
        "description": describe(error),
    }
    if (code := code_of(error)) is not None:
        document["errorCode"] = code
    document["stack"] = stack_of(error)
    return document


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return f"{text[: length // 2]} … {text[-length // 2 :]}"
