"""Finding the variants of cases, and one variant by its id."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path

from torchcases.errors import FileError, UsageError, suggest
from torchcases.model.case import Case
from torchcases.model.condition import CheckId
from torchcases.model.load import Corpus, case_folders, load_case, load_corpus
from torchcases.variants.catalogue import FOLDER, Catalogue, folder_for
from torchcases.variants.question import FILE, Question, Variant
from torchcases.variants.triage import Triage


def has_variants(case: Case) -> bool:
    return (case.path / FILE).is_file()


class Questions:
    """Reads each catalogue and each case's variants once. Its methods raise FileError."""

    def __init__(self) -> None:
        self.catalogue, self._triage = cache(Catalogue), cache(Triage)
        self._questions: dict[Path, Question] = {}

    def of(self, case: Case) -> Question:
        if case.path not in self._questions:
            folder = folder_for(case.path)
            # Cases that only borrow the built-in catalogue have rulings of their own.
            is_own = case.path.resolve().is_relative_to(folder.parent)
            triage = self._triage(folder if is_own else case.path.parent / FOLDER)
            self._questions[case.path] = Question(case, self.catalogue(folder), triage)
        return self._questions[case.path]

    def variants(self, cases: Iterable[Case]) -> tuple[list[Variant], list[FileError]]:
        """A bad file hides no other case's variants, and gives one error."""
        found: list[Variant] = []
        errors: dict[str, FileError] = {}
        for case in filter(has_variants, cases):
            try:
                found += self.of(case).variants.values()
            except FileError as error:
                errors[str(error)] = error
        return found, list(errors.values())

    def find(self, case: Case, label: str) -> Variant | None:
        return self.of(case).variants.get(label) if has_variants(case) else None

    def select(self, root: Path, names: Sequence[str]) -> tuple[Corpus, list[Variant]]:
        """The cases and the single variants that are named. With no names, every case."""
        ids = [name for name in names if CheckId.named(name).variant]
        cases = [name for name in names if name not in ids]
        corpus = load_corpus(case_folders(root, cases) if cases or not ids else [])
        return corpus, [self.named(root, name) for name in ids]

    def named(self, root: Path, name: str) -> Variant:
        """From an id as the user typed it. Raises UsageError."""
        check = CheckId.named(name)
        case = load_case(case_folders(root, [check.case])[0])
        if variant := self.find(case, check.variant):
            return variant
        labels = self.of(case).variants if has_variants(case) else {}
        api = check.variant.partition("-")[0]
        near = [label for label in labels if label.partition("-")[0] == api] or labels
        remedy = suggest(check.variant, near) or " `torchcases list --variants` shows them."
        raise UsageError(f"{case.name} has no variant {check.variant!r}.{remedy}")


@dataclass(frozen=True, kw_only=True)
class VariantCase(Case):
    """A variant, for code that shows or reports a case."""

    variant: Variant = field(repr=False)

    @staticmethod
    def of(variant: Variant) -> "VariantCase":
        case = variant.question.case
        facts = {item.name: getattr(case, item.name) for item in fields(Case)}
        facts["title"] = f"{case.title}: {variant.label}"
        facts["threads"] = variant.question.threads
        return VariantCase(**facts, variant=variant)

    @property
    def name(self) -> str:
        return self.variant.name

    def source(self, which: str) -> str:
        return self.variant.source(which)

    def digest(self, which: str) -> str:
        return self.variant.digest
