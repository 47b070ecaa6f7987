"""What is wrong with one release, by the timelines."""

from torchcases.model.devices import CPU
from torchcases.model.versions import TorchVersion
from torchcases.site.data import SiteData
from torchcases.site.problems import by_section


class ReleasePage:
    def __init__(self, version: TorchVersion, known: SiteData, *, with_patches: bool) -> None:
        """`with_patches` adds what was seen only on another patch of its minor."""
        self.version, self.name = version, known.releases[version]
        parts = (problem.on(version, with_patches=with_patches) for problem in known.problems)
        problems = [problem for problem in parts if problem.stretches]
        problems.sort(key=lambda problem: not problem.was_measured_on(version))
        sections = by_section(problems)
        self.bugs = {name: sections.pop(name) for name in ("silent", "loud")}
        others = (problem for section in sections.values() for problem in section)
        self.pitfalls = [p for p in others if any(stretch.is_silent for stretch in p.stretches)]
        self.on_other_patches = [
            problem
            for section in self.bugs.values()
            for problem in section
            if problem.is_known_in_minor(version) and not problem.holds_on(version)
        ]
        self.known_bugs = [
            sum(each.is_triaged and each.is_known_in_minor(version) for each in section)
            for section in self.bugs.values()
        ]
        timelines = filter(None, (case.timeline(CPU.name) for case in known.cases))
        self.unmeasured = sum(not timeline.knows(version) for timeline in timelines)
        self.failing = sum(api.failing[version] for api in known.apis.values())
        self.tried = sum(api.tried[version] for api in known.apis.values())
        runs = (run for each in known.grid.columns if each.version == version for run in each.runs)
        self.surprises = sum(len(run.surprises) for run in runs)
