"""Checks a language-model agent's tool calls and replies before they take effect."""

from ._agent import Agent, AsyncAgent, Reply
from ._driver import LoopOptions
from ._errors import EventError, GroundgateError, InputError, PolicyError, ToolError
from ._gate import Gate
from ._outlook import StateEntry, ToolOption
from ._policy import Policy, Row
from ._skills import Skill, builtin_skills, load_skills
from ._tuning import diff, tune
from ._verdict import Call, Finding, Verdict

__all__ = [
    "Agent",
    "AsyncAgent",
    "Call",
    "EventError",
    "Finding",
    "Gate",
    "GroundgateError",
    "InputError",
    "LoopOptions",
    "Policy",
    "PolicyError",
    "Reply",
    "Row",
    "Skill",
    "StateEntry",
    "ToolError",
    "ToolOption",
    "Verdict",
    "builtin_skills",
    "diff",
    "load_skills",
    "tune",
]
