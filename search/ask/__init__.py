"""A model's investigation, with checked citations."""

from grepglass.search.ask.answer import (
    DEFAULT_FILES,
    DEFAULT_ITERATIONS,
    MAX_FILES,
    MAX_ITERATIONS,
    Citation,
    CitedAnswer,
    InvestigationStep,
    Limits,
)
from grepglass.search.ask.investigation import investigate
from grepglass.search.ask.provider import REASONING_EFFORTS, Endpoint, choose_endpoint
from grepglass.search.ask.tool_adapter import ToolAdapter, input_schema

__all__ = [
    "DEFAULT_FILES",
    "DEFAULT_ITERATIONS",
    "MAX_FILES",
    "MAX_ITERATIONS",
    "REASONING_EFFORTS",
    "Citation",
    "CitedAnswer",
    "Endpoint",
    "InvestigationStep",
    "Limits",
    "ToolAdapter",
    "choose_endpoint",
    "input_schema",
    "investigate",
]
