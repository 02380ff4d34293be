"""The binding says what the C headers say."""

import ctypes
import re
import subprocess

import pytest
from e3sym import _native, _structs, errors


@pytest.fixture(scope="module")
def headers(checkout):
    return sorted(checkout.glob("include/*.h"))


@pytest.fixture(scope="module")
def source(headers):
    return re.sub(r"/\*.*?\*/", "", "".join(map(type(headers[0]).read_text, headers)), flags=re.S)


def assert_in_c(headers, claims):
    program = "".join(f'#include "{header}"\n' for header in headers)
    program += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    line = ["cc", "-std=c11", "-fsyntax-only", "-x", "c", "-"]
    compiled = subprocess.run(line, input=program, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr


def layout_claims(struct):
    name = struct.__name__
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for field, kind in struct._fields_:
        value = f"(({name} *)0)->{field}"
        yield f"offsetof({name}, {field}) == {getattr(struct, field).offset}"
        yield f"sizeof({value}) == {ctypes.sizeof(kind)}"
        while issubclass(kind, ctypes.Array):
            kind, value = kind._type_, f"{value}[0]"
        is_real = kind in (ctypes.c_float, ctypes.c_double)
        yield f"_Generic({value}, float: 1, double: 1, default: 0) == {int(is_real)}"


STRUCTS = [s for s in vars(_structs).values() if hasattr(s, "_fields_")]


def test_struct_layouts(headers, source):
    assert len(STRUCTS) > 20
    assert_in_c(headers, [claim for struct in STRUCTS for claim in layout_claims(struct)])
    for struct in STRUCTS:  # a new field may hide in what was padding
        body = re.search(rf"struct {struct.__name__} {{(.*?)}}", source, re.S)[1]
        assert len(re.findall("[,;]", body)) == len(struct._fields_), struct.__name__


def test_the_layout_check_can_fail(headers):
    swapped = _structs._struct("e3sym_pose", size=ctypes.c_size_t, mirror=ctypes.c_int)
    with pytest.raises(AssertionError, match="offsetof"):
        assert_in_c(headers, layout_claims(swapped))


def test_constants(headers):
    enums = [[f"{prefix}_{name}" for name in names] for prefix, names in _structs.ENUMS.items()]
    enums += [_structs.SCALARS, _structs.DIRECTIONS, _structs.OPERATIONS]
    values = {name.upper(): value for names in enums for value, name in enumerate(names)}
    values.update({name: v for name, v in vars(_structs).items() if isinstance(v, int)})
    for status, error in errors.BY_STATUS.items():
        words = re.findall("[A-Z][a-z]+", error.__name__.replace("OutOf", ""))
        values["_".join(["ERROR", *words[:-1]]).upper()] = status
    assert_in_c(headers, [f"E3SYM_{name} == {value}" for name, value in values.items()])


def agrees(declared, bound):
    words = declared.replace("const ", "").replace("*", " * ").split()
    if "*" in words:
        target = getattr(bound, "_type_", None)
        if isinstance(target, type):
            return target.__name__.removeprefix("c_") == words[0] and words.count("*") == 1
        return bound is ctypes.c_void_p or (bound is ctypes.c_char_p and words[0] == "char")
    scalars = {
        "void": None,
        "e3sym_status": _native.STATUS,
        "size_t": ctypes.c_size_t,
        "uint64_t": ctypes.c_uint64,
        "double": ctypes.c_double,
    }
    return bound is scalars.get(words[0], ctypes.c_int)


def test_prototypes(source):
    for name, bound in {**_native.CORE_FUNCTIONS, **_native.IO_FUNCTIONS}.items():
        result, arguments = re.search(
            rf"E3SYM_API([\w\s*]+)\be3sym_{name}\((.*?)\)", source, re.S
        ).groups()
        declared = [result, *(a for a in arguments.split(",") if a != "void")]
        if bound[0] is _native.STATUS:
            assert "e3sym_error" in declared.pop()
        assert len(declared) == len(bound), name
        assert all(map(agrees, declared, bound)), name
