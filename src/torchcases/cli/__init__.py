"""The `torchcases` command. A subcommand is `configure_NAME` and `NAME_command` in a module."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from torchcases.errors import Error, Exit, suggest
from torchcases.util.text import complain

# By module: the purpose of its commands, and what each does.
GROUPS = {
    "ask": (
        "Understand an error",
        {"explain": "find the case, and the fix, for a pasted error"},
    ),
    "upgrade": (
        "Plan an upgrade",
        {
            "diff": "say what changes between two releases",
            "scan": "say which of these bugs your own code may meet",
        },
    ),
    "locate": (
        "Find where torch or your script changed or fails",
        {
            "compare": "say whether your own program is the same on two builds, and if not, where",
            "hunt": "draw calls at random, and find those that two builds answer differently",
            "sweep": "give any script's timeline over builds",
            "bisect": "find the release or the night in which a script changed",
            "reduce": "cut a failing script down to the shortest that fails in the same way",
        },
    ),
    "test": (
        "Test a torch",
        {
            "run": "run the cases, and say where a build departs from their timelines",
            "report": "merge results files into a summary, Markdown or a site",
            "replay": "count the past bugs that a nightly would have caught",
            "builds": "list, install or prune torch builds",
        },
    ),
    "browse": (
        "Browse what is known",
        {
            "list": "list the cases",
            "show": "show one case: cause, timeline, repro and fix",
            "coverage": "say how much of torch's API the variants cover",
        },
    ),
    "write": (
        "Write cases",
        {
            "new": "start a case, from a saved thread if you have one",
            "record": "write a case's timeline from real runs",
            "lint": "check cases for what would make them untrustworthy",
            "init": "set up a suite of your own, whose cases import your packages",
        },
    ),
}
COMMANDS = {name: text for _, commands in GROUPS.values() for name, text in commands.items()}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A cancelled CI job or a closed terminal gets the same orderly stop as Ctrl-C.
    stops = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]
    previous = {number: signal.signal(number, signal.default_int_handler) for number in stops}
    try:
        code = _dispatch(arguments)
        sys.stdout.flush()
        return int(code)
    except Error as error:
        complain(error)
        return int(error.exit_code)
    except KeyboardInterrupt:
        print("torchcases: interrupted", file=sys.stderr)
        return int(Exit.INTERRUPTED)
    except BrokenPipeError:  # as in `torchcases list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def finish(errors: Sequence[Error], code: Exit = Exit.OK) -> Exit:
    """Name each bad file. They come last, and do not keep the rest from being shown."""
    for error in errors:
        complain(error)
    return Exit.USAGE if errors else code


def parser_of(name: str) -> argparse.ArgumentParser:
    # Only the chosen command's module is imported, which keeps the light ones quick.
    group = next(group for group, (_, commands) in GROUPS.items() if name in commands)
    module = vars(importlib.import_module(f"{__name__}.{group}"))
    configure = module[f"configure_{name}"]
    parser = argparse.ArgumentParser(
        prog=f"torchcases {name}", description=configure.__doc__, allow_abbrev=False
    )
    configure(parser)
    parser.set_defaults(command=module[f"{name}_command"])
    return parser


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        return _overview(arguments)
    args = parsed(arguments[0], arguments[1:])
    code: int = args.command(args)
    return code


def parsed(name: str, arguments: list[str]) -> argparse.Namespace:
    if name == "scan":  # pre-commit passes file names as they are, and one may look like a flag
        arguments = [f"./{each}" if _is_dashed_file(each) else each for each in arguments]
    parser = parser_of(name)
    if parser.get_default("passed_on") is not None:
        args, unknown = parser.parse_known_intermixed_args(arguments)
        args.passed_on = unknown
    elif parser.get_default("program_arguments") is not None and "--" in arguments:
        at = arguments.index("--")
        args = parser.parse_intermixed_args(arguments[:at])
        args.program_arguments = tuple(arguments[at + 1 :])
    else:
        args = parser.parse_intermixed_args(arguments)
    return args


def _is_dashed_file(argument: str) -> bool:
    is_code = argument.endswith((".py", ".pyw", ".ipynb"))
    return argument.startswith("-") and is_code and os.path.isfile(argument)


def _overview(arguments: list[str]) -> int:
    lines = ["Real PyTorch problems as a regression suite."]
    for purpose, commands in GROUPS.values():
        lines += ["", f"{purpose}:", *(f"  {name:<9} {text}" for name, text in commands.items())]
    parser = argparse.ArgumentParser(
        prog="torchcases",
        usage="torchcases COMMAND [--help] ...",
        description="\n".join(lines),
        epilog="exit codes: 0 nothing surprising, 1 a surprise, 2 bad usage or a bad file, "
        "3 could not run",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if arguments and not arguments[0].startswith("-"):
        parser.error(f"no command {arguments[0]!r}.{suggest(arguments[0], COMMANDS)}")
    if parser.parse_args(arguments).version:
        from torchcases import __version__

        print(f"torchcases {__version__}")
        return Exit.OK
    parser.print_help()
    return Exit.USAGE
