"""Parameters that several operations have."""

from typing import Annotated

from .call import About

Name = Annotated[str, About(most=200)]
