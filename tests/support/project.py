"""The built-in matrix, and the cases of a folder."""

from torchcases.project import Project

MATRIX = Project().matrix


def cases_in(root=None):
    """By default the built-in ones. All must load."""
    project = Project(root)
    cases = project.cases()
    assert project.errors == []
    return cases
