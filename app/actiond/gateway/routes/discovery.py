"""What the service can do, for programs that read schema.org."""

from fastapi import Response

from actiond.gateway.answers import linked_data
from actiond.gateway.routes.declaring import Current, json_of, new_router, ref
from actiond.model.jsontext import dumps

router = new_router("service")


@router.get("/", responses={200: json_of("The service.", ref("WebAPI"), linked=True)})
async def describe_service(exchange: Current) -> Response:
    """The template of every action type. A browser is sent to `/docs`."""
    api = {
        "@context": "https://schema.org",
        "@type": "WebAPI",
        "name": "actiond",
        "documentation": "/openapi.json",
        "potentialAction": [each.template for each in exchange.gateway.catalog.types.values()],
    }
    return linked_data(exchange, dumps(api))
