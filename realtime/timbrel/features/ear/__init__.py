"""Models of the ear, from sound to firing rates of the auditory nerve, and the feature groups read from them."""

from importlib.util import find_spec

from timbrel.errors import TimbrelError

if find_spec("numba") is None:
    raise TimbrelError("the ear models need numba; install timbrel[train]")
