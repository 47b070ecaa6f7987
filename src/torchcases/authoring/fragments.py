"""Choosing the part of a message that says what went wrong and will read the same elsewhere."""

from torchcases.model._fragments import UNSTABLE, cause, choose_fragment, is_vague, line_fragment

__all__ = ["UNSTABLE", "cause", "choose_fragment", "is_vague", "line_fragment"]
