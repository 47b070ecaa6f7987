"""Parts of pastes, each with what `explain` reads from it, in Python and in the browser alike."""

FRAMES = 'Traceback (most recent call last):\n  File "train.py", line 31, in <module>\n    step()\n'
_PACKAGES = "/env/lib/python3.11/site-packages"


def _under(*files):
    return FRAMES + "\n".join(f'  File "{file}", line 5, in f\n    g(x)' for file in files)


LIBRARIES = {
    _under(f"{_PACKAGES}/timm/swin.py"): "timm/swin.py, line 5",
    _under(f"{_PACKAGES}/timm/swin.py", f"{_PACKAGES}/torch/nn/conv.py"): "timm/swin.py, line 5",
    _under(f"{_PACKAGES}/peft/a.py", "/usr/lib/python3.11/copy.py"): "peft/a.py, line 5",
    _under(r"C:\e\Lib\site-packages\nemo\net.py", r"C:\e\Lib\site-packages\torch\nn\a.py"): (
        "nemo/net.py, line 5"
    ),
    _under("/app/custom_nodes/my-nodes/a.py"): "my-nodes/a.py, line 5",
    _under(f"{_PACKAGES}/accelerate/a.py"): "accelerate/a.py, line 5",
    f"File {_PACKAGES}/timm/swin.py:51, in f(x)\n--> 51 g(x)": "timm/swin.py, line 51",
    "/usr/local/lib/python3.7/dist-packages/timm/swin.py in f(x)": "timm/swin.py",
    f"\u2502 {_PACKAGES}/timm/swin.py:51 in f \u2502": "timm/swin.py, line 51",
    _under(f"{_PACKAGES}/timm/swin.py", "/project/model.py"): None,
    _under(f"{_PACKAGES}/timm/swin.py") + "\nCell In[3], line 3, in hook(x)": None,
    _under(f"{_PACKAGES}/lightning/a.py", f"{_PACKAGES}/torch/_tensor.py"): None,
    _under(f"{_PACKAGES}/numpy/core.py"): None,
    f"{_PACKAGES}/timm/swin.py:51: UserWarning: old": None,
}

VERSIONS = {
    "PyTorch version: 2.1.0+cu121": "2.1.0",
    "[pip3] torch==1.13.1\n[pip3] torchvision==0.14.1": "1.13.1",
    "torch                 1.9.0": "1.9.0",
    "- PyTorch version (GPU?): 2.3.1+cu121 (True)": "2.3.1",
    "Hello, my torch version is 1.9.": "1.9",
    "torch 1.9\nPyTorch version: 1.9.1": "1.9.1",
    "YOLOv5 v7.0 Python-3.9.1 torch-2.0.1+cu118 CUDA:0": "2.0.1",
    "a 1.0 requires torch==2.0.1, but you have torch 2.4.0 which is incompatible": "2.4.0",
    "torch 1.9.0\ntorch 2.1.0": "",
    "PyTorch version: 2.5.0.dev20240801": "",
    "PyTorch version: 2.1.0a0+git1234": "",
    "In PyTorch 2.6, we changed the default": "",
    "PyTorch 2.0 or later is required": "",
    "No matching distribution found for torch==1.4.0": "",
    "pytorch-lightning 1.9.0\nopen_clip_torch==2.20.0\ntorch>=2.0": "",
}

_KEYWORD = "got an unexpected keyword argument"
MISSING = {
    "AttributeError: module 'torch' has no attribute 'concatenate'": "torch.concatenate",
    "'torch.cuda' has no attribute 'mem_get_info'": "torch.cuda.mem_get_info",
    "AttributeError: 'Tensor' object has no attribute 'tile'": "torch.Tensor.tile",
    "ImportError: cannot import name 'GradScaler' from 'torch.amp'": "torch.amp.GradScaler",
    "ModuleNotFoundError: No module named 'torch.func'": "torch.func",
    f"TypeError: load() {_KEYWORD} 'mmap'": "torch.load(mmap=...)",
    "TypeError: 'mmap' is an invalid keyword argument for Unpickler()": "torch.load(mmap=...)",
    f"TypeError: Adam.__init__() {_KEYWORD} 'fused'": "torch.optim.Adam(fused=...)",
    f"{FRAMES.replace('step', 'AdamW')}TypeError: __init__() {_KEYWORD} 'fused'": (
        "torch.optim.AdamW(fused=...)"
    ),
    f"TypeError: __init__() {_KEYWORD} 'fused'": None,
    f"TypeError: Mine.__init__() {_KEYWORD} 'fused'": None,
    f"TypeError: Store.load() {_KEYWORD} 'mmap'": None,
    f"TypeError: forward() {_KEYWORD} 'is_causal'": None,
    "AttributeError: module 'torch' has no attribute 'constructor'": None,
    "AttributeError: module 'torchvision' has no attribute 'compile'": None,
}
