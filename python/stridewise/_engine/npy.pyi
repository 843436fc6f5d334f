from typing import Literal

from stridewise._core.dtypes import DType

max_text_bytes: int
preamble_bytes: int

def header_size(start: bytes, max_text_bytes: int, /) -> int: ...
def parse_header(
    header: bytes, max_text_bytes: int, /
) -> tuple[tuple[int, ...], DType, Literal["C", "F"], bool]: ...
def format_header(shape: tuple[int, ...], dtype: DType, order: Literal["C", "F"], /) -> bytes: ...
