"""Scripts that a careless fork gets wrong, with the outcome that a fresh interpreter gives."""

from textwrap import dedent

OPTIMIZER = "torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1)"

# Set in the host while the scripts run. None may reach them.
HOSTILE_ENV = {
    "PYTHONOPTIMIZE": "1",
    "PYTHONWARNINGS": "error",
    "PYTHONPATH": "/nowhere",
    "OMP_NUM_THREADS": "7",
    "MKL_NUM_THREADS": "7",
    "ATEN_CPU_CAPABILITY": "default",
    "TORCHDYNAMO_DISABLE": "1",
    "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",
    "GITHUB_TOKEN": "secret",
}

_SCRIPTS = {
    # Variables of the host.
    "checks_are_not_optimised_away": ("wrong", "assert torch.ones(1).item() == 2"),
    "warnings_are_not_errors": ("ok", "import warnings; warnings.warn('careful')"),
    "sees_none_of_the_hosts_variables": (
        "ok",
        f"""
        seen = {{k for k, v in {HOSTILE_ENV!r}.items() if os.environ.get(k) == v}}
        assert not seen and torch.get_num_threads() == 1, seen
        """,
    ),
    # Modules that torch loads on first use.
    "forgets_an_import": ("raises", "torch.fx.experimental.symbolic_shapes.ShapeEnv"),
    "finds_no_dynamo_until_it_asks": (
        "ok",
        f"""
        assert "torch._dynamo" not in sys.modules and "sympy" not in sys.modules
        {OPTIMIZER}
        assert ("torch._dynamo" in sys.modules) == (torch.__version__ >= "2")
        """,
    ),
    "configures_dynamo_by_variable": (
        "ok",
        f"""
        os.environ["TORCHDYNAMO_VERBOSE"] = "1"
        {OPTIMIZER}
        assert torch.__version__ < "2" or torch._dynamo.config.verbose
        """,
    ),
    **{
        f"has_empty_folders_{number}": (
            "ok",
            """
            import tempfile
            folders = [tempfile.gettempdir(), ".", os.path.expanduser("~")]
            for folder in folders:
                open(os.path.join(folder, "left-behind"), "x").close()
            """,
        )
        for number in range(3)
    },
    # Exit.
    "crashes_in_an_exit_hook": ("crash", "import atexit; atexit.register(os.abort)"),
    "crashes_in_a_finalizer": ("crash", "import weakref; weakref.finalize(torch, os.abort)"),
    "crashes_in_a_destructor": (
        "crash",
        """
        class Bomb:
            def __del__(self):
                os.abort()
        bomb = Bomb()
        """,
    ),
    "crashes_in_a_destructor_kept_elsewhere": (
        "crash",
        """
        class Bomb:
            def __del__(self, abort=os.abort):
                abort()
        sys.bomb = Bomb()
        """,
    ),
    "crashes_in_a_native_exit_hook": (
        "crash",
        "import ctypes; libc = ctypes.CDLL(None); libc.on_exit(libc.abort, None)",
    ),
    "leaves_a_thread_running": (
        "hang",
        "import threading; threading.Thread(target=threading.Event().wait).start()",
    ),
    "leaves_a_daemon_thread": (
        "ok",
        "import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()",
    ),
    # A parent that has done no tensor work.
    "works_on_two_threads": (
        "ok",
        """
        torch.set_num_threads(2)
        x = torch.ones(600, 600, requires_grad=True)
        (x @ x).sum().backward()
        assert x.grad[0, 0] == 1200
        """,
    ),
    "asks_about_cuda": ("ok", "torch.cuda.is_available(); torch.ones(9).sum()"),
    # Bad manners.
    "segfaults": ("crash", "import signal; os.kill(os.getpid(), signal.SIGSEGV)"),
    "leaves_with_os_exit": ("crash", "os._exit(0)"),
    "leaves_with_a_failing_status": ("crash", "sys.exit(3)"),
    "leaves_with_a_message": ("crash", "sys.exit('no')"),
    "leaves_with_success": ("ok", "sys.exit()"),
    "leaves_from_inside_torch": (
        "crash",
        """
        exec("import sys\\ndef ones(n): sys.exit(0)", vars(torch))
        assert torch.ones(1) == 2
        """,
    ),
    "interrupts_itself": ("raises", "import time; os.kill(os.getpid(), 2); time.sleep(9)"),
    "ignores_signals": (
        "hang",
        """
        import signal, time
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGABRT, signal.SIGALRM):
            signal.signal(number, signal.SIG_IGN)
        time.sleep(999)
        """,
    ),
    "forks_a_copy_that_passes": ("wrong", "pid = os.fork()\nif pid:\n    os.wait()\n    assert 0"),
    "forks_a_copy_that_fails": ("ok", "pid = os.fork()\nassert pid\nassert os.wait()[1]"),
    "reads_standard_input": ("raises", "input()"),
    "closes_every_file": ("wrong", "os.closerange(0, 256); assert 0"),
    "prints_what_is_not_text": ("ok", "os.write(1, bytes(range(256)))"),
    "raises_what_cannot_be_printed": (
        "raises",
        """
        class Mute(Exception):
            def __str__(self):
                raise ValueError
        raise Mute
        """,
    ),
    "is_a_real_main": (
        "ok",
        """
        import pickle
        class Own: pass
        assert type(pickle.loads(pickle.dumps(Own()))) is Own
        assert sys.argv == [__file__] and sys.path[0] == os.path.dirname(__file__)
        """,
    ),
    "spawns_loader_workers": (
        "ok",
        """
        class Numbers(torch.utils.data.Dataset):
            def __len__(self): return 2
            def __getitem__(self, index): return index
        if __name__ == "__main__":
            torch.multiprocessing.set_start_method("spawn")
            loader = torch.utils.data.DataLoader(Numbers(), num_workers=1)
            assert [int(batch) for batch in loader] == [0, 1]
        """,
    ),
    # Whose check failed, and where the cause is.
    "fails_a_torch_testing_check": (
        "wrong",
        "torch.testing.assert_close(torch.ones(1), torch.zeros(1))",
    ),
    "fails_a_numpy_testing_check": ("wrong", "import numpy; numpy.testing.assert_allclose(1, 2)"),
    "trips_an_assert_in_torch": ("raises", "torch.nn.MultiheadAttention(5, 2)"),
    "has_its_cause_on_a_later_line": ("raises", "torch.nn.Linear(1, 1).load_state_dict({})"),
}

SCRIPTS = {
    name: (outcome, "import os, sys\nimport torch\n" + dedent(body) + "\n")
    for name, (outcome, body) in _SCRIPTS.items()
} | {
    # Acting before torch is imported.
    "sets_a_variable_first": (
        "ok",
        "import os\nos.environ['OMP_NUM_THREADS'] = os.environ['MKL_NUM_THREADS'] = '2'\n"
        "import torch\nassert torch.get_num_threads() == 2\n",
    ),
    "never_imports_torch": ("ok", "import sys\nassert 'torch' not in sys.modules\n"),
}
