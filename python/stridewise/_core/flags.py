"""`ndarray.flags`."""

from .. import _engine

_SHOWN = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED", "WRITEBACKIFCOPY")
_DERIVED = ("FNC", "FORC", "BEHAVED", "CARRAY", "FARRAY", "CONTIGUOUS", "FORTRAN")
_ATTRIBUTES = {key: key.lower() for key in _SHOWN + _DERIVED} | {
    "C": "c_contiguous",
    "F": "f_contiguous",
    "O": "owndata",
    "W": "writeable",
    "A": "aligned",
    "X": "writebackifcopy",
    "B": "behaved",
    "CA": "carray",
    "FA": "farray",
}


class Flags(_engine.Flags):
    """Facts about an array's memory, by attribute, key or short key.

    >>> flags = sw.zeros((2, 3)).T.flags
    >>> flags.c_contiguous, flags["F_CONTIGUOUS"], flags["O"]
    (False, True, False)
    """

    __slots__ = ()

    contiguous = _engine.Flags.c_contiguous
    fortran = _engine.Flags.f_contiguous

    def _is_contiguous(self, order: str) -> bool:
        """The base class asks this about an array without data."""
        return _engine.is_contiguous(self._array, order)

    @property
    def owndata(self) -> bool:
        """The array is no view."""
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        """The elements may be written."""
        return _engine.is_writable(self._array)

    @writeable.setter
    def writeable(self, value: bool) -> None:
        self._array.setflags(write=bool(value))

    @property
    def aligned(self) -> bool:
        """Each element lies at a multiple of its alignment."""
        return _engine.is_aligned(self._array)

    @aligned.setter
    def aligned(self, value: bool) -> None:
        self._array.setflags(align=bool(value))

    @property
    def writebackifcopy(self) -> bool:
        """Always false: no array is a copy that is written back later."""
        return False

    @writebackifcopy.setter
    def writebackifcopy(self, value: bool) -> None:
        self._array.setflags(uic=bool(value))

    @property
    def fnc(self) -> bool:
        """Fortran but not C contiguous."""
        return self.f_contiguous and not self.c_contiguous

    @property
    def forc(self) -> bool:
        """Fortran or C contiguous."""
        return self.f_contiguous or self.c_contiguous

    @property
    def behaved(self) -> bool:
        """Aligned and writeable."""
        return self.aligned and self.writeable

    @property
    def carray(self) -> bool:
        """Behaved and C contiguous."""
        return self.behaved and self.c_contiguous

    @property
    def farray(self) -> bool:
        """Behaved, and Fortran but not C contiguous."""
        return self.behaved and self.fnc

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _ATTRIBUTES[key]))

    def __setitem__(self, key: str, value: bool) -> None:
        if _ATTRIBUTES[key] not in ("writeable", "aligned", "writebackifcopy"):
            raise KeyError(f"the flag {key} cannot be set")
        setattr(self, _ATTRIBUTES[key], value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Flags) and all(self[key] == other[key] for key in _SHOWN)

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in _SHOWN)
