"""The names of entry points that other packages import."""

from actiond.model.routing.target import FORM
from actiond.model.templates.action_type import EntryPoint, Parameter

__all__ = ["FORM", "EntryPoint", "Parameter"]
