"""What a parser really takes, since a search of its help would find `-n` in `--as-nightly`."""


def actions_of(parser):
    return parser._actions  # noqa: SLF001  (argparse has no public list)


def flags_of(parser):
    return {flag for action in actions_of(parser) for flag in action.option_strings}
