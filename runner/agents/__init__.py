"""The agents that write and judge changes: one module for each kind, and their prompts."""

from runner.agents.agent import Agent, Diagnosis, Hook, Request, make_agent

__all__ = ["Agent", "Diagnosis", "Hook", "Request", "make_agent"]
