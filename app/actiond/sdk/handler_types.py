"""The shapes of handler that `prepare` and `ctx.call` describe to a type checker.

A type checker can drop only a function's first parameter. So inputs are checked when the context is
first or absent, and are left to `prepare` for an `Unchecked` handler. `Unchecked` must match no
other handler, or a wrong input would fall through to it and be accepted.
"""

from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar

Inputs = ParamSpec("Inputs")
T = TypeVar("T")
_Context = TypeVar("_Context")
_Result = TypeVar("_Result", covariant=True)

Async: TypeAlias = Coroutine[Any, Any, T]


class _UnboundMethod(Protocol[_Result]):
    def __call__(_, self: Any, *args: Any, **kwargs: Any) -> _Result: ...


class _LaterCtx(Protocol[_Result]):
    def __call__(self, first: Any, /, *args: Any, ctx: Any, **kwargs: Any) -> _Result: ...


# Python's types cannot say "at any later position", so each position is listed.
Unchecked: TypeAlias = (
    Callable[Concatenate[Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, Any, Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, Any, Any, Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, Any, Any, Any, Any, Any, _Context, ...], T]
    | Callable[Concatenate[Any, Any, Any, Any, Any, Any, Any, Any, Any, _Context, ...], T]
    | _LaterCtx[T]
    | _UnboundMethod[T]
)


# mypy does not match `_LaterCtx`, so a keyword-only `ctx` needs a protocol for each position.
class _CtxAfter1(Protocol):
    def __call__(self, a: Any, /, *, ctx: Any) -> Any: ...


class _CtxAfter2(Protocol):
    def __call__(self, a: Any, b: Any, /, *, ctx: Any) -> Any: ...


class _CtxAfter3(Protocol):
    def __call__(self, a: Any, b: Any, c: Any, /, *, ctx: Any) -> Any: ...


class _CtxAfter4(Protocol):
    def __call__(self, a: Any, b: Any, c: Any, d: Any, /, *, ctx: Any) -> Any: ...


class _CtxAfter5(Protocol):
    def __call__(self, a: Any, b: Any, c: Any, d: Any, e: Any, /, *, ctx: Any) -> Any: ...


KeywordCtx: TypeAlias = _CtxAfter1 | _CtxAfter2 | _CtxAfter3 | _CtxAfter4 | _CtxAfter5
