"""A wheel index on loopback, in the layout of PyTorch's."""

import datetime
import hashlib
import io
import sys
import zipfile
from urllib.parse import quote, unquote

import pytest

from tests.support.loopback import serve
from tests.support.project import MATRIX
from tests.support.standin import torch_files

TODAY = datetime.datetime.now(datetime.UTC).date()
NEXT = f"2.{max(MATRIX.releases).release[1] + 1}.0"


def day(age):
    return TODAY - datetime.timedelta(age)


def night(age):
    """The version of the nightly that is `age` days old."""
    return f"{NEXT}.dev{day(age):%Y%m%d}"


def commit(version):
    return hashlib.sha1(version.partition("+")[0].encode()).hexdigest()


def standin_files(version, extra="", **how):
    extra = f"version.git_version = {commit(version)!r}\n{extra}\n"
    return torch_files(version, extra=extra, **how) | {"numpy.py": "__version__ = '2.0'\n"}


def wheel(name, version, files, requires=""):
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    if requires:
        metadata += f"Requires-Dist: {requires}\n"
    files = files | {
        f"{info}/METADATA": metadata,
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return data.getvalue()


class WheelIndex:
    def __init__(self):
        self.url = ""
        self.files = {}
        self.cut_off = set()  # files whose connection drops half way
        self.authorization = None
        # What the installer asks for as numpy. The code comes with each torch.
        for version in {release.numpy for release in MATRIX.releases.values()} | {"2.0"}:
            self.files[f"/simple/numpy-{version}-py3-none-any.whl"] = wheel("numpy", version, {})

    def publish(
        self,
        version,
        extra="",
        *,
        files=None,
        folder="nightly/cpu",
        tag="py3-none-any",
        requires="",
    ):
        version += "+" + folder.rpartition("/")[2] if "+" not in version else ""
        path = f"/whl/{folder}/torch-{version}-{tag}.whl"
        self.files[path] = wheel("torch", version, files or standin_files(version, extra), requires)
        return path

    def answer(self, request):
        path = unquote(request.path)
        if path.startswith("/whl") and self.authorization != request.headers["Authorization"]:
            return 401, b"", {}
        if data := self.files.get(path):
            headers = {"Content-Length": len(data), "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
            return 200, data[: len(data) // 2] if path in self.cut_off else data, headers
        # Like PyTorch's nightly pages: links from the root, with %2B for +, and no hashes.
        names = sorted(name for name in self.files if name.startswith(path.rstrip("/") + "-"))
        links = "".join(f'<a href="{quote(name)}">{name}</a><br/>\n' for name in names)
        page = f"<!DOCTYPE html><html><body><h1>Links</h1>\n{links}</body></html>"
        return (200, page.encode(), {"Content-Type": "text/html"}) if names else (403, b"", {})


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Every setting points at it, so that a test that uses it reaches no other host."""
    served = WheelIndex()
    with serve(served.answer) as served.url:
        settings = {
            "TORCHCASES_CACHE": tmp_path / "cache",
            "TORCHCASES_NIGHTLY_INDEX": f"{served.url}/whl/nightly",
            "TORCHCASES_RC_INDEX": f"{served.url}/whl/test",
            "TORCHCASES_TORCH_INDEX": f"{served.url}/whl",
            "TORCHCASES_NIGHTLY_PYTHON": sys.executable,
            "TORCHCASES_NIGHTLY_MAX_AGE": "",
            "TORCHCASES_CUDA_TAG": "",
            "UV_DEFAULT_INDEX": f"{served.url}/simple",
            "UV_HTTP_RETRIES": "0",
            "no_proxy": "127.0.0.1",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))
        yield served
