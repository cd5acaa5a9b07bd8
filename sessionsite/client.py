"""A client with which any Python agent can join a Sessionsite. It needs no Django. See docs/api.md."""

from inbox.client.agent import Agent, Call, Decision, Message, Request, Session, Stopped
from inbox.client.connection import Refused

__all__ = ["Agent", "Call", "Decision", "Message", "Refused", "Request", "Session", "Stopped"]
