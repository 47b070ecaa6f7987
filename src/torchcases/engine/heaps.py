"""Allocator settings that expose a read of stray memory.

What lies past a block's end is fixed by details such as the length of PATH. So running a script
again, even in a new interpreter, is no new chance to see such a bug; another heap is.
"""

from torchcases.model.condition import Variables

# glibc writes marker bytes after every block. Before 2.34 it has no such library, and needs none.
GUARDED: Variables = (("LD_PRELOAD", "libc_malloc_debug.so.0"), ("MALLOC_CHECK_", "3"))

_SCRIBBLED = ("MALLOC_PERTURB_", "165")
HEAPS: tuple[Variables, ...] = (
    GUARDED,
    # Blocks that glibc caches are never scribbled on.
    (_SCRIBBLED, ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0")),
    (_SCRIBBLED, ("PYTHONMALLOC", "malloc")),
)


def describe(heap: Variables) -> str:
    return " ".join(f"{name}={value}" for name, value in heap)
