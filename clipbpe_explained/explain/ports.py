"""Moved. This file goes when nothing imports it."""

from .prompts.ports import VERSIONS as VERSIONS
from .prompts.ports import Port as Port
from .prompts.ports import Ports as Ports
from .prompts.ports import full_name as full_name
from .prompts.ports import ports as ports
