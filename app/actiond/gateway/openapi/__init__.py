"""The OpenAPI document, made from the built-in routes and the registered action types."""

from actiond.gateway.openapi.document import build_document

__all__ = ["build_document"]
