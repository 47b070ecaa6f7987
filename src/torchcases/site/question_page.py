"""What one question found, in all the APIs that it was asked of."""

from collections.abc import Sequence

from torchcases.site.api_page import totals
from torchcases.site.problems import by_section, with_failures
from torchcases.site.variant_sets import VariantSet


class QuestionPage:
    def __init__(self, sets: Sequence[VariantSet]) -> None:
        self.apis = len({each.api for each in sets})
        self.variants = sum(len(each.variants) for each in sets)
        self.failing = totals((each.fails_on, len(each.variants)) for each in sets)
        problems = with_failures([], (failure for each in sets for failure in each.failures))
        self.problems = {name: found for name, found in by_section(problems).items() if found}
