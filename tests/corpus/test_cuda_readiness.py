"""What can be shown about the cases' CUDA side without a GPU."""

from pathlib import Path

import pytest

from tests.support.project import runnable_file
from tests.support.standin import layer_over
from torchcases.builds.build import Build
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script, Settings
from torchcases.model.case import SCRIPTS
from torchcases.model.messages import lacks_a_kernel
from torchcases.model.timeline import entry_at
from torchcases.model.versions import parse_version

pytestmark = pytest.mark.real

# The bug is that CUDA did not give this error.
REFUSED_ON_THE_CPU = {
    "cuda_linear_width_unchecked/repro.py": (
        "mat1 and mat2 shapes cannot be multiplied (2x5 and 3x2)"
    ),
    "cuda_batch_norm_mixed_statistics/repro.py": "expected scalar type Float but found Double",
    "cuda_batch_norm_no_values_nan_grad/repro.py": (
        "input tensor must have at least one element, but got input_sizes = [3, 4, 0, 4]"
    ),
    "cuda_csr_add_number_assert/repro.py": (
        "add: expected 'self' and 'other' to have same size, but self has size [] while other has "
        "size [2, 2] (FYI: op2-sparse addition does not currently support broadcasting)"
    ),
}


def test_the_scripts_of_cuda_only_cases_are_sound_on_the_cpu(cases, new_build):
    chosen = [case for case in cases if case.devices == ("cuda",)]
    assert len(chosen) >= 5
    scripts = [Script.of(case, which) for case in chosen for which in SCRIPTS]
    with Runner(new_build, "cpu", Settings()) as runner:
        seen = dict(zip(scripts, runner.map(runner.observe, scripts), strict=True))
    failures = {
        f"{script.path.parent.name}/{script.path.name}": each.message or each.describe()
        for script, each in seen.items()
        if each.outcome != "ok"
    }
    assert failures == REFUSED_ON_THE_CPU


@pytest.fixture(scope="module")
def slips(new_build, tmp_path_factory):
    """slips(paths) gives what each script would trip over on a GPU, if anything."""
    folder = tmp_path_factory.mktemp("pretend")
    source = Path(__file__).with_name("pretend_gpu.py").read_text()
    python = layer_over(new_build.python, folder / "env", {"sitecustomize.py": source})

    def find(paths):
        def one(path):
            wrapper = folder / f"{path.parent.name}_{path.name}"
            wrapper.write_text(
                f"import runpy, sys, torch\nsys.argv[1:] = ['cuda']\n"
                f"try:\n    runpy.run_path({str(path)!r}, run_name='__main__')\n"
                "finally:\n    if torch.cuda.is_initialized():\n        print('touched')\n"
            )
            seen = runner.observe(Script(wrapper))
            is_about_cuda = "CUDA" in seen.message and not lacks_a_kernel(seen.message)
            if seen.type == "DeviceMistake" or is_about_cuda:
                return seen.message
            return (
                "" if "touched" in seen.output or seen.outcome == "crash" else "never touched CUDA"
            )

        found = zip(paths, runner.map(one, paths), strict=True)
        return {f"{path.parent.name}/{path.name}": slip for path, slip in found if slip}

    with Runner(Build(python, "local"), "cpu", Settings()) as runner:
        yield find


@pytest.mark.parametrize(
    "line",
    [
        "torch.ones(2)",
        "torch.ones(2, device=device) + torch.ones(2)",
        "torch.nn.Linear(2, 2)(torch.ones(2).to(device))",
        "(torch.ones(2, device=device) * 2).numpy()",
    ],
)
def test_the_pretend_gpu_notices_a_slip(slips, tmp_path, line):
    (tmp_path / "a.py").write_text(f"import sys, torch\ndevice = sys.argv[1]\n{line}\n")
    assert slips([tmp_path / "a.py"])


# Their repros make such a mistake on purpose.
ABOUT_MIXING = {
    "cuda_conv_input_not_moved",
    "cuda_data_parallel_model_not_moved",
    "cuda_index_into_cpu_tensor",
    "cuda_pack_lengths_on_gpu",
    "cuda_tensor_attribute_left_behind",
    "cuda_tensor_to_numpy",
}
BEYOND_PRETENCE = {
    # load_state_dict moves the state to its parameter's device, which torch sees as the CPU here.
    "cuda_adam_step_count_on_gpu/fixed.py",
}


@pytest.mark.slow
def test_no_script_mixes_devices_or_misses_the_gpu(slips, cases, tmp_path):
    version = parse_version("2.13.0")
    fit = [case for case in cases if "cuda" in case.devices and "compile" not in case.tags]
    fit = [case for case in fit if entry_at(case.timeline("cpu") or case.timeline("cuda"), version)]
    scripts = {
        f"{case.name}/{which}.py": runnable_file(case, which, tmp_path)
        for case in fit
        for which in SCRIPTS
    }
    found = slips([path for name, path in scripts.items() if name not in BEYOND_PRETENCE])
    assert found.keys() == {f"{name}/repro.py" for name in ABOUT_MIXING}, found
