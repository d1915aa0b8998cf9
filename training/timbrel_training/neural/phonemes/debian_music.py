"""Collect instrumental music from the games that Debian packages."""

from pathlib import Path

import numpy as np
import soundfile

from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.features.waveform import Waveform

RATE = Waveform.sample_rate
PIECE = 28 * RATE

MUSIC = {
    "fretsonfire": "games/fretsonfire/data/songs/*/*/*.ogg",
    "singularity": "games/singularity/music/*.ogg",
    "warzone2100": "games/warzone2100/music/albums/*/*.opus",
    "xmoto": "games/xmoto/Textures/Musics/*.ogg",
    "hyperrogue": "hyperrogue/music/*.ogg",
    "planetblupi": "planetblupi/music/*.ogg",
    "drascula": "scummvm/drascula/audio/*.ogg",
}


def collect(output: Path) -> None:
    """Two excerpts of each track, from before its middle and before its fade."""
    output.mkdir(parents=True, exist_ok=True)
    for name, pattern in MUSIC.items():
        paths = sorted(Path("/usr/share").glob(pattern))
        if not paths:
            raise TimbrelError(f"the music of {name} is not installed; docs/networks.md lists the Debian packages")
        for path in paths:
            track = read_audio(path, RATE)
            for number, half in enumerate(np.array_split(track[: len(track) * 4 // 5], 2)):
                if len(track) > 2 * PIECE:
                    target = output / f"{name}-{path.parent.name}-{path.stem}-{number}.flac"
                    soundfile.write(target, half[-PIECE:].clip(-1, 1), RATE)
