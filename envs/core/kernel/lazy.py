"""Attributes that are computed at their first use, such as bound kernels, on objects that every step uses."""

from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class lazy_attribute(cached_property[T]):
    """A `cached_property` that leaves the instance's `__dict__` alone.

    Once that dict has been asked for, Python 3.11 takes several times as long to read each of the attributes.
    """

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        setattr(instance, self.func.__name__, value := self.func(instance))
        return value
