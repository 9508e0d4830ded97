"""Inventories: the sets of overt forms that rankings give for all the inputs of a rich base."""

from otsolve.restrictive.inventories.overgeneration import (
    Overgeneration,
    admitted_forms,
    overgeneration,
)
from otsolve.restrictive.inventories.rich_base import Inventory, has_rich_base
from otsolve.restrictive.inventories.smallest import (
    BaseCheck,
    SmallestInventory,
    minimal_inventories,
    smallest_inventory,
)

__all__ = [
    "BaseCheck",
    "Inventory",
    "Overgeneration",
    "SmallestInventory",
    "admitted_forms",
    "has_rich_base",
    "minimal_inventories",
    "overgeneration",
    "smallest_inventory",
]
