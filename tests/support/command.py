"""The installed `timbrel` command, run as users run it."""

import json
import subprocess
import sysconfig
from pathlib import Path

TIMBREL = str(Path(sysconfig.get_path("scripts")) / "timbrel")


def run_timbrel(*args, stdin=b"", **options):
    """A `CompletedProcess` whose outputs are text."""
    done = subprocess.run([TIMBREL, *map(str, args)], input=stdin, capture_output=True, check=False, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def assert_refused(done, cause):
    """One line that names the cause, and a failing status."""
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert cause in done.stderr
