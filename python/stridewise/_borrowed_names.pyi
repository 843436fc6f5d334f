# Written by tools/write_borrowed_names.py.
from collections.abc import Callable
from typing import Any

from numpy import ScalarType as ScalarType
from numpy import broadcast as broadcast
from numpy import busdaycalendar as busdaycalendar
from numpy import bytes_ as bytes_
from numpy import char as char
from numpy import character as character
from numpy import clongdouble as clongdouble
from numpy import ctypeslib as ctypeslib
from numpy import datetime64 as datetime64
from numpy import dtypes as dtypes
from numpy import emath as emath
from numpy import f2py as f2py
from numpy import flexible as flexible
from numpy import isnat as isnat
from numpy import little_endian as little_endian
from numpy import longdouble as longdouble
from numpy import ma as ma
from numpy import matrix as matrix
from numpy import memmap as memmap
from numpy import nditer as nditer
from numpy import object_ as object_
from numpy import poly1d as poly1d
from numpy import polynomial as polynomial
from numpy import rec as rec
from numpy import recarray as recarray
from numpy import record as record
from numpy import sctypeDict as sctypeDict
from numpy import str_ as str_
from numpy import strings as strings
from numpy import test as test
from numpy import testing as testing
from numpy import timedelta64 as timedelta64
from numpy import typecodes as typecodes
from numpy import typing as typing
from numpy import void as void

apply_over_axes: Callable[..., Any]
asarray_chkfinite: Callable[..., Any]
asmatrix: Callable[..., Any]
base_repr: Callable[..., Any]
binary_repr: Callable[..., Any]
bmat: Callable[..., Any]
busday_count: Callable[..., Any]
busday_offset: Callable[..., Any]
common_type: Callable[..., Any]
datetime_as_string: Callable[..., Any]
datetime_data: Callable[..., Any]
einsum_path: Callable[..., Any]
format_float_positional: Callable[..., Any]
format_float_scientific: Callable[..., Any]
fromfile: Callable[..., Any]
frompyfunc: Callable[..., Any]
fromregex: Callable[..., Any]
fromstring: Callable[..., Any]
genfromtxt: Callable[..., Any]
get_include: Callable[..., Any]
getbufsize: Callable[..., Any]
histogram2d: Callable[..., Any]
histogramdd: Callable[..., Any]
i0: Callable[..., Any]
info: Callable[..., Any]
is_busday: Callable[..., Any]
isfortran: Callable[..., Any]
iterable: Callable[..., Any]
kaiser: Callable[..., Any]
loadtxt: Callable[..., Any]
mask_indices: Callable[..., Any]
min_scalar_type: Callable[..., Any]
mintypecode: Callable[..., Any]
nested_iters: Callable[..., Any]
piecewise: Callable[..., Any]
poly: Callable[..., Any]
polyadd: Callable[..., Any]
polyder: Callable[..., Any]
polydiv: Callable[..., Any]
polyfit: Callable[..., Any]
polyint: Callable[..., Any]
polymul: Callable[..., Any]
polysub: Callable[..., Any]
real_if_close: Callable[..., Any]
require: Callable[..., Any]
rollaxis: Callable[..., Any]
roots: Callable[..., Any]
row_stack: Callable[..., Any]
savetxt: Callable[..., Any]
setbufsize: Callable[..., Any]
show_runtime: Callable[..., Any]
typename: Callable[..., Any]
unwrap: Callable[..., Any]
complex256: Any
core: Any
float128: Any
