"""From a labelled issue to a merged pull request, in a scheduled pass that calls no model."""
