"""Exchanges tensors with a framework, both ways, through the C API. Exits with 77 if that cannot be tried here.

python3 dlpack_exchange.py libtiller_c.so.1 numpy|torch|cupy
"""

import ctypes
import importlib
import os
import sys
from ctypes import byref, c_char_p, c_int64, c_uint32, c_uint64, c_void_p, py_object

F32 = 2 | 32 << 8 | 1 << 16
FOREVER = c_int64(2**63 - 1)
DEVICE, MAPPED, MANAGED = 0, 2, 3
AS_CUDA, AS_CPU = 1, 2
# A capsule keeps the address of its name.
NAMES = {
    name: c_char_p(name) for name in (b"dltensor", b"used_dltensor", b"dltensor_versioned", b"used_dltensor_versioned")
}

python = ctypes.pythonapi
python.PyCapsule_New.restype = py_object
python.PyCapsule_GetName.restype = c_char_p
python.PyCapsule_GetPointer.restype = c_void_p
tiller = ctypes.CDLL(sys.argv[1])
Floats = ctypes.c_float * 6


class View(ctypes.Structure):
    _fields_ = (("buffer", c_void_p), ("rest", c_uint64 * 32))  # More room than a TiView takes.


def call(name, *arguments):
    if getattr(tiller, name)(*arguments) < 0:
        report = ctypes.create_string_buffer(4096)
        tiller.ti_get_last_error(byref(c_uint64(len(report))), report)
        sys.exit(report.value.decode())


def make(name, *arguments):
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


class Exported:
    def __init__(self, view, where):
        self.view, self.where = view, where

    def __dlpack_device__(self):
        return (2 if self.where == AS_CUDA else 1, 0)

    def __dlpack__(self, max_version=None, **_):
        versioned = max_version is not None and max_version[0] >= 1
        tensor = make(
            "ti_view_to_dlpack_versioned" if versioned else "ti_view_to_dlpack_as", byref(self.view), self.where
        )
        return python.PyCapsule_New(tensor, NAMES[b"dltensor_versioned" if versioned else b"dltensor"], None)


def imported(device, tensor):
    try:
        capsule = tensor.__dlpack__(max_version=(1, 1))
    except TypeError:
        capsule = tensor.__dlpack__()
    name = python.PyCapsule_GetName(py_object(capsule))
    pointer = c_void_p(python.PyCapsule_GetPointer(py_object(capsule), name))
    view = View()
    call("ti_view_from_dlpack" + name.decode().removeprefix("dltensor"), device, pointer, byref(view))
    python.PyCapsule_SetName(py_object(capsule), NAMES[b"used_" + name])
    return view


def downloaded(stream, view):
    values = Floats()
    call("ti_stream_download_view", stream, byref(view), F32, values, c_uint64(6), FOREVER)
    call("ti_buffer_destroy", c_void_p(view.buffer))
    return list(values)


def main(name):
    try:
        framework = importlib.import_module(name)
    except ImportError:
        print(f"needs {name}")
        return 77
    on_gpu = name != "numpy"
    if on_gpu and (os.environ.get("TILLER_DRIVER") == "emulator" or not framework.cuda.is_available()):
        print(f"needs {name} to have a GPU")
        return 77
    device = make("ti_runtime_get_device", make("ti_runtime_create", None), 0)
    stream = make("ti_stream_create", device, None)

    for memory in (DEVICE, MAPPED, MANAGED) if on_gpu else (MAPPED,):
        buffer = make("ti_device_allocate", device, F32, c_uint64(6), memory)
        call("ti_stream_upload", stream, F32, Floats(*range(6)), c_uint64(6), buffer, FOREVER)
        view = View()
        call("ti_buffer_view", buffer, (c_int64 * 2)(2, 3), c_uint32(2), byref(view))
        tensor = framework.from_dlpack(Exported(view, AS_CUDA if on_gpu else AS_CPU))
        call("ti_buffer_destroy", buffer)
        assert tensor.tolist() == [[0, 1, 2], [3, 4, 5]], (memory, tensor)
        if on_gpu:
            doubled = (tensor * 2).T
            assert doubled.tolist()[2] == [4, 10]  # Which also waits for the framework's stream.
            assert downloaded(stream, imported(device, doubled)) == [0, 6, 2, 8, 4, 10], memory
    if name == "torch":
        pinned = framework.arange(6, dtype=framework.float32).pin_memory()
        assert downloaded(stream, imported(device, pinned)) == list(range(6))
    if (
        name == "numpy" and tensor.flags.writeable
    ):  # Before 2.1, it makes every import read-only, and cannot export that.
        assert downloaded(stream, imported(device, tensor.T)) == [0, 3, 1, 4, 2, 5]
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[2]))
