"""Lending the notes' reranker to the search of past sessions."""

from hub_checks.base.hub import Hub
from hub_checks.features.search import models
from hub_checks.features.search.search import Warm


class Reranker:
    """Scores texts for a question. With no model it gives no scores, and the keywords' order stands."""

    def __init__(self, hub: Hub, warm: Warm | None = None) -> None:
        self.hub, self.warm = hub, warm or Warm()
        # Why the model could not be loaded. It is not tried again.
        self.caveat = ""

    def __call__(self, question: str, texts: list[str]) -> list[float]:
        if self.caveat or models.kind(self.hub) != models.LOCAL:
            return []
        try:
            model = self.warm.model(self.hub)
        except models.Unavailable as error:
            self.caveat = f"by keyword only: {error}"
            return []
        return model.rerank(question, texts) if model.understands(question) else []
