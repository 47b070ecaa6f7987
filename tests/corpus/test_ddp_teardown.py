"""A DDP model that holds the last reference to a gloo group can deadlock when it is freed.

Its reducer joins gloo's threads while it holds the GIL, and after a backward pass one of them
may still need the GIL. That depends on timing, so this reads the scripts and does not run them.
"""

import re

from torchcases.model.case import SCRIPTS

DDP_MODEL = re.compile(r"(\w+) = [\w.]*DistributedDataParallel\(")


def test_a_trained_ddp_model_is_deleted_before_its_group(cases):
    sources = {case.script(which): case.source(which) for case in cases for which in SCRIPTS}
    models = [
        (path, name)
        for path, source in sources.items()
        if ".backward(" in source
        for name in DDP_MODEL.findall(source)
    ]
    assert models
    kept = [
        (path, name)
        for path, name in models
        if f"del {name}" not in sources[path].partition("destroy_process_group(")[0]
    ]
    assert kept == []
