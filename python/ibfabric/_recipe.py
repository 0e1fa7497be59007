"""Pickling the results that have native memory behind them."""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any, Callable, TypeVar

_Result = TypeVar("_Result", bound="Derived")


class Derived:
    """A result that follows from fabrics and sweeps, and is pickled as the call that gives it.

    Pickles name the function of that call, so it must keep its name and its parameters.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return vars(self)["_recipe"], ()


def with_recipe(result: _Result, recipe: Callable[[], object]) -> _Result:
    """Note the call that gives a result again, and so also each table among its fields."""
    vars(result)["_recipe"] = recipe  # Some results are frozen.
    if is_dataclass(result):
        for field in fields(result):
            value = getattr(result, field.name)
            if isinstance(value, Derived):
                with_recipe(value, partial(_field_of, recipe, field.name))
    return result


def _field_of(recipe: Callable[[], object], name: str) -> object:
    return getattr(recipe(), name)
