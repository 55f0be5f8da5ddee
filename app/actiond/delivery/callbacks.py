"""Posts a final action to its callback, as a Standard Webhook."""

from datetime import UTC, datetime

from standardwebhooks import Webhook

from actiond.delivery.courier import Courier, to_retry
from actiond.model.built_in import CALLBACK_QUEUE
from actiond.model.jsontext import Document, dumps
from actiond.model.problems import Refused
from actiond.outbound.client import answered, start_of
from actiond.sdk.context import AsyncContext
from actiond.sdk.errors import Abort

_SECONDS = 15.0
_GONE = 410  # how a receiver asks for no more


class PostCallback(Courier):
    template = {"@type": CALLBACK_QUEUE}

    async def handle_action(self, action: Document, ctx: AsyncContext) -> None:
        final = action["object"]
        final.get("error", {}).pop("stack", None)
        del final["execution"]["callback"]
        body = dumps(final).encode()
        headers = self._headers(f"msg_{final['execution']['id']}", body)
        try:
            async with self.outbound.request(
                "POST",
                final["dispatch"]["callback"],
                seconds=_SECONDS,
                headers=headers,
                content=body,
            ) as response:
                await start_of(response)
        except Refused as refusal:
            raise Abort(refusal.detail) from None
        if not response.is_success:
            reason = answered(response)
            raise Abort(reason) if response.status_code == _GONE else to_retry(response, reason)

    def _headers(self, webhook_id: str, body: bytes) -> dict[str, str]:
        now = datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": webhook_id,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if secret := self.settings.webhook_secret:
            headers["webhook-signature"] = Webhook(secret).sign(webhook_id, now, body)
        return headers
