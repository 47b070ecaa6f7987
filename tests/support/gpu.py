"""Scripts and a case for a stand-in GPU."""

import shutil

from tests.conftest import ROOT
from tests.support.cases import write_case

ON_DEVICE = "import sys\nimport torch\nx = torch.ones(1, device=sys.argv[1])\n"
REFUSES = ON_DEVICE + "raise RuntimeError('words that the report does not have')\n"
GARBAGE = ON_DEVICE + "assert x[0] == 2\n"
HOPPER = (9, 0)
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


def gru(tmp_path, repro):
    """The GRU's real timeline, with scripts that the stand-in can run."""
    folder = write_case(tmp_path / "cases", "gru", repro=repro, fixed=ON_DEVICE)
    shutil.copy(ROOT / "cases" / "gru_dtype_gpu" / "case.toml", folder)
