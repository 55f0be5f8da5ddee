"""What the built-in workers share."""

from actiond.delivery.settings import inherited_settings
from actiond.model.built_in import DELIVERY_POLICY
from actiond.outbound.client import Outbound
from actiond.sdk.worker import AsyncWorker


class Courier(AsyncWorker):
    concurrency = DELIVERY_POLICY.concurrency  # the broker knows the rest of the policy

    async def setup(self) -> None:
        self.settings = inherited_settings()
        self.outbound = Outbound(self.settings.allow_host)

    async def handle_exit(self, error: BaseException | None) -> None:
        await self.outbound.aclose()
