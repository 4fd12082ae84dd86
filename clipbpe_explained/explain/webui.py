"""Moved. This file goes when nothing imports it."""

from .prompts.webui import CHUNK as CHUNK
from .prompts.webui import Ending as Ending
from .prompts.webui import WebUiBudget as WebUiBudget
