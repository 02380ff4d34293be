"""Calls libe3sym through plain ctypes. Each struct needs only the leading fields that it uses."""

import ctypes as c

lib = c.CDLL("libe3sym.so.0")


class Shape(c.Structure):
    _fields_ = (("size", c.c_size_t), ("points", c.c_void_p), ("point_count", c.c_size_t))


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 1020))


class Summary(c.Structure):
    _fields_ = (("group", c.c_char * 32), ("order", c.c_size_t))


lib.e3sym_result_summary.restype = c.POINTER(Summary)


def point_group(points: list[tuple[float, float, float]]) -> str:
    coordinates = (c.c_double * (3 * len(points)))(*(x for point in points for x in point))
    shape, error, cloud, result = Shape(), Error(), c.c_void_p(), c.c_void_p()
    lib.e3sym_shape_init(c.byref(shape), c.c_size_t(c.sizeof(shape)))
    shape.points, shape.point_count = c.addressof(coordinates), len(points)
    try:
        failed = lib.e3sym_cloud_create(c.byref(shape), None, c.byref(cloud), c.byref(error))
        if failed or lib.e3sym_detect(cloud, None, None, c.byref(result), c.byref(error)):
            raise RuntimeError(error.message.decode())
        return lib.e3sym_result_summary(result).contents.group.decode()
    finally:
        lib.e3sym_result_free(result)
        lib.e3sym_cloud_free(cloud)


print("group", point_group([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]))
