"""The names of scalar types that NumPy takes from C, as on 64-bit Linux."""

from .scalars import (
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)

__all__ = [
    "byte",
    "cdouble",
    "csingle",
    "double",
    "half",
    "int_",
    "intc",
    "intp",
    "long",
    "longlong",
    "short",
    "single",
    "ubyte",
    "uint",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "ushort",
]

byte = int8
ubyte = uint8
short = int16
ushort = uint16
intc = int32
uintc = uint32
int_ = intp = long = longlong = int64
uint = uintp = ulong = ulonglong = uint64
half = float16
single = float32
double = float64
csingle = complex64
cdouble = complex128
