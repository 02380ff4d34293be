"""Calls libe3sym through cffi, with the declarations read from the installed header."""

import re
import subprocess
from pathlib import Path

from cffi import FFI

folder = subprocess.check_output(["pkg-config", "--variable=includedir", "e3sym"], text=True)
header = Path(folder.strip(), "e3sym.h").read_text()

# cffi reads plain C and numeric #define lines, but no other directive.
header = re.sub(r"#ifdef __cplusplus.*?#endif", "", header, flags=re.DOTALL)
header = re.sub(r"^#(?!define \w+ \d).*|E3SYM_API", "", header, flags=re.MULTILINE)

ffi = FFI()
ffi.cdef(header)
lib = ffi.dlopen("libe3sym.so.0")

corners = [[x, y, z] for x in (-1, 1) for y in (-2, 2) for z in (-3, 3)]
points = ffi.new("double[][3]", corners)
shape, error = ffi.new("e3sym_shape *"), ffi.new("e3sym_error *")
lib.e3sym_shape_init(shape, ffi.sizeof("e3sym_shape"))
shape.points, shape.point_count = points, len(corners)

cloud, result = ffi.new("e3sym_cloud **"), ffi.new("e3sym_result **")
try:
    failed = lib.e3sym_cloud_create(shape, ffi.NULL, cloud, error)
    if failed or lib.e3sym_detect(cloud[0], ffi.NULL, ffi.NULL, result, error):
        raise RuntimeError(ffi.string(error.message).decode())
    summary = lib.e3sym_result_summary(result[0])
    print("group", ffi.string(summary.group).decode())
    for index in range(summary.plane_count):
        plane = lib.e3sym_result_plane(result[0], index)
        print("plane", list(plane.normal[0:3]), plane.offset)
finally:
    lib.e3sym_result_free(result[0])
    lib.e3sym_cloud_free(cloud[0])
