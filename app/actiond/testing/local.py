"""Running one action in the caller's own process."""

import atexit
import inspect
import json
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from types import ModuleType
from typing import Any

from actiond.blobs import BlobFolder
from actiond.model.limits import Limits
from actiond.outbound.download import download
from actiond.sdk.encoding.input_encoder import InputEncoder
from actiond.sdk.files import AttemptFiles
from actiond.sdk.loading.config import Config
from actiond.sdk.loading.discovery import handlers_of
from actiond.sdk.loading.handlers import Handler, class_handlers, function_handler
from actiond.sdk.running.cancellation import Cancellation
from actiond.sdk.running.loop import Loop
from actiond.sdk.running.runtime import Runtime
from actiond.sdk.worker import BaseWorker
from actiond.testing.record import Recorder, Run
from actiond.testing.rehearsal import Rehearsal
from actiond.testing.stage import Stage


def run(
    handler: Any,
    action: Mapping[str, Any] | None = None,
    *,
    others: Iterable[Any] = (),
    config: Config | None = None,
    limits: Limits | None = None,
    max_attempts: int = 1000,
) -> Run:
    """Run an `@action` function or method, or a worker class or instance, until its action ends.

    Retries and deferrals do not wait. `others`, which may be modules or their names, handle the
    actions that it defers for. A `Path` in `action` is uploaded. An action that the service would
    refuse raises `Invalid`.
    """
    folder = Path(tempfile.mkdtemp(prefix="actiond-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)  # `path_of` is used after the run
    blobs = BlobFolder(folder)
    found = [_handlers_in(each) for each in (handler, *others)]
    handlers = {each.definition.name: each for some, _ in reversed(found) for each in some}
    instances = [instance for _, instance in found if instance]
    with closing(Loop()) as loop:
        host = Runtime(limits or Limits(), blobs, folder / "scratch", loop, download)
        encoder = InputEncoder(AttemptFiles(host, Recorder(Run(blobs)), Cancellation()))
        with Stage(host, config or {}, instances) as stage:
            rehearsal = Rehearsal(stage, blobs, handlers, max_attempts)
            return rehearsal.play(json.loads(encoder.encode(action or {})), found[0][0])


def _handlers_in(handler: Any) -> tuple[list[Handler], BaseWorker | None]:
    if isinstance(handler, BaseWorker):
        return class_handlers(type(handler)), handler
    if inspect.isclass(handler) and issubclass(handler, BaseWorker):
        return class_handlers(handler), None
    if inspect.ismethod(handler) and isinstance(worker := handler.__self__, BaseWorker):
        handlers = class_handlers(type(worker))
        return [each for each in handlers if each.function is handler.__func__], worker
    if isinstance(handler, str | ModuleType):
        return handlers_of(handler if isinstance(handler, str) else handler.__name__), None
    return [function_handler(handler)], None
