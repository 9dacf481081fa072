"""A language model behind a server that speaks OpenAI's wire format.

`model` finds out what the server can do, and asks it. `connection` sends the requests, and `replies` reads the answers.
"""

from integrity.models.language.endpoint.model import EndpointModel

__all__ = ["EndpointModel"]
