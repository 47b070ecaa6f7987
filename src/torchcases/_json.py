"""JSON for standard output, which may be a CI runner's log."""

import json


def inert_json(data: object) -> str:
    """A runner reads `##[` anywhere as a command, so `##` is spelt with an escape."""
    return json.dumps(data, indent=1).replace("##", "#\\u0023")
