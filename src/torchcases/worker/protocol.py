"""Every message between the host and a worker.

The host sends a server one request at a time, as a JSON line on a socket, with files attached:

    Load, and a socket  ->  a new server sends Ready or Failed on that socket
    Job, and two pipes  ->  Started, then Exited; the pipes are the script's stdout and stderr,
                            and may be the same one

The first server sends Ready when it starts. A script's process appends Facts, a JSON line at a
time, to the job's `report`. That is a file, so that a crash loses none of them.

Variants run as one script, in a folder of its own. It reads a Batch from batch.json there, and
appends a Row for each variant to the file `rows`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

UNWRITABLE = 251  # the exit status of a script's process that cannot write its report
# What torch imports on first use, at a cost of seconds. Later ones import the earlier ones.
SLOW_MODULES = (
    "torch.fx.experimental.symbolic_shapes",
    "torch._dynamo",
    "torch._dynamo.backends.common",
)

if TYPE_CHECKING:  # Python 3.7 has no TypedDict
    from typing import TypedDict, final

    @final
    class Load(TypedDict):
        module: str

    @final
    class Ready(TypedDict):
        pid: int
        seconds: float  # that the import took

    @final
    class Failed(TypedDict):
        error: str  # what the import raised

    class Instruments(TypedDict, total=False):
        """What is put around someone's own program."""

        prints_whole: bool  # a tensor or an array is printed without `...`
        seeds: bool  # Python, numpy and torch start from one seed
        usage: str  # a file to write the RunUsage to
        most_steps: int  # the backward passes after which it is cut off
        nudge: float  # with `usage`: each loss grows by this share, which changes all rounding
        calls: str  # a folder for its calls into torch. See watching/log.py.
        keeps_tensors: bool  # with `calls`
        projects: list[str]  # with `calls`: the folders that hold the user's own code
        focus: list[int]  # with `calls`: if given, the steps of which every call is kept

    class RunUsage(TypedDict):
        seconds: float  # without imports
        peak_kib: int  # of its largest process
        steps: int
        losses: list[tuple[int, float]]  # each with its step
        is_cut_off: bool

    @final
    class ScriptJob(TypedDict):
        script: str
        module: str  # if given, it runs in place of the script, as with `python -m`
        instruments: Instruments | None
        arguments: list[str]
        folder: str  # to run in
        report: str
        stack: str  # where faulthandler writes
        env: dict[str, str] | None  # all the variables of a fresh interpreter; None for a fork
        real_exit: bool  # a fork unloads torch too, as a fresh interpreter always does

    class Started(TypedDict):
        pid: int

    class Exited(TypedDict):
        status: int  # as waitpid gives it

    class End(TypedDict, total=False):
        """How the script's own code ended. All keys but the first describe an exception."""

        outcome: str
        type: str
        bases: list[str]
        message: str
        traceback: str
        lines: list[int]  # the script's lines on the stack, innermost last
        innermost: str  # the file that raised it
        missing: str | None  # the module, for an ImportError
        exit_through: list[str]  # for sys.exit(0): the packages between the script and that call

    class Probe(TypedDict, total=False):
        build: dict[str, object]  # the fields of a BuildRecord
        file: str  # torch's
        asserts_off: bool
        numpy_unusable: bool
        rocm: bool
        no_gpu: bool
        no_kernels: bool

    class Facts(TypedDict, total=False):
        started: bool
        needs_fresh: bool  # a fork would differ, so the script was not run
        warning: str
        probe: Probe
        ending: End
        touched_gpu: bool
        slow_imports: list[str]
        settled: bool  # none of the script's code is left to run
        worker_fault: str  # the traceback of a mistake in the worker itself

    class Batch(TypedDict):
        pieces: list[str]  # of code
        groups: list[list[list[int]]]  # each group shares a process; each variant is some pieces
        timeout: float  # for each variant
        fork: bool  # if not, all run in the script's own process
        preload: list[str]  # modules to import once, before the groups are forked
        gpu_breakdown: str  # a pattern for errors after which the rest get a new process
        filling: int  # what glibc fills new memory with

    class Drawing(Batch):
        """The first piece of each draw is its number, and is not run."""

        watched: list[int]  # the pieces whose warnings and output count
        keep_in: str  # a file to add each draw's description to, or nothing
        compare_with: str  # such a file, or nothing

    class BatchRow(TypedDict, total=False):
        outcome: str
        type: str
        message: str
        piece: int  # which of the variant's pieces failed
        # Of a draw:
        warnings: list[str]
        printed: str
        difference: dict[str, Any]  # as `difference` of the catalogue gives it
        is_random: bool  # it differs, and drew from a GPU's generator
        note: Any  # what its pieces assigned to that name
