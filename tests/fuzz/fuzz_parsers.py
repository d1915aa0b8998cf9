"""Fuzz Timbrel's own parsers, guided by coverage.

    pip install atheris
    python tests/fuzz/fuzz_parsers.py -max_total_time=300

An input's first byte picks the parser. Other arguments are libFuzzer's; name a `crash-...` file to run it again.
"""

import pkgutil
import random
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["timbrel"]):
    import timbrel.formats
    from support.parsers import damaged, parsers

    for module in pkgutil.iter_modules(timbrel.formats.__path__):
        import_module(f"timbrel.formats.{module.name}")

CHECKS, TEXTS = zip(*parsers().values(), strict=True)


def try_input(data):
    if data:
        with suppress(timbrel.TimbrelError):
            CHECKS[data[0] % len(CHECKS)](data[1:].decode(errors="replace"))


def mutate(data, most, seed):
    if seed % 2:
        return atheris.Mutate(data, most)
    return (data[:1] + damaged(data[1:].decode(errors="replace"), random.Random(seed)).encode())[:most]


with tempfile.TemporaryDirectory() as corpus:
    for number, text in enumerate(TEXTS):
        Path(corpus, str(number)).write_bytes(bytes([number]) + text.encode())
    replaying = any(not argument.startswith("-") for argument in sys.argv[1:])
    atheris.Setup([*sys.argv, "-timeout=10", *[corpus] * (not replaying)], try_input, custom_mutator=mutate)
    atheris.Fuzz()
