"""Collect more training audio from installed Debian packages: game music, and speech in other languages."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
import soundfile

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.features.waveform import Waveform

RATE = Waveform.sample_rate
PIECE = 28 * RATE  # Whisper transcribes up to 30 s at once

MUSIC = {
    "fretsonfire": "games/fretsonfire/data/songs/*/*/*.ogg",
    "singularity": "games/singularity/music/*.ogg",
    "warzone2100": "games/warzone2100/music/albums/*/*.opus",
    "xmoto": "games/xmoto/Textures/Musics/*.ogg",
    "hyperrogue": "hyperrogue/music/*.ogg",
    "planetblupi": "planetblupi/music/*.ogg",
    "drascula": "scummvm/drascula/audio/*.ogg",
}
SPEECH = {
    "asterisk-es": "asterisk/sounds/es_MX_f_Allison/*.g722",
    "asterisk-fr": "asterisk/sounds/fr_CA_f_June/*.g722",
    "asterisk-it": "asterisk/sounds/it_IT_m_Carlo/*.g722",
    "tuxpaint-es": "tuxpaint/stamps/**/*_desc_es.ogg",
    "tuxpaint-fr": "tuxpaint/stamps/**/*_desc_fr.ogg",
}


def _excerpts(paths: list[Path]) -> Iterator[Floats]:
    for path in paths:
        track = read_audio(path, RATE)
        if len(track) > 2 * PIECE:
            yield from (half[-PIECE:] for half in np.array_split(track[: len(track) * 4 // 5], 2))


def _read_g722(path: Path) -> Floats:
    """These have no header, so only their name tells the codec, whose rate is ours."""
    with av.open(str(path)) as container:
        return np.hstack([[], *(frame.to_ndarray()[0] for frame in container.decode(audio=0))]) / 32768


def _joined(paths: list[Path]) -> Iterator[Floats]:
    piece = np.zeros(0, np.float32)
    for path in paths:
        phrase = _read_g722(path) if path.suffix == ".g722" else read_audio(path, RATE)
        if len(piece) + len(phrase) <= PIECE:
            piece = np.concatenate([piece, phrase])
        elif len(phrase) <= PIECE:
            yield piece
            piece = phrase


def collect(output: Path, root: Path = Path("/")) -> None:
    for folder, sources, cut in (("music", MUSIC, _excerpts), ("voices", SPEECH, _joined)):
        (output / folder).mkdir(parents=True, exist_ok=True)
        for name, pattern in sources.items():
            paths = sorted((root / "usr/share").glob(pattern))
            if not paths:
                raise TimbrelError(f"{name} is not installed; the model's card lists the Debian packages")
            for number, piece in enumerate(cut(paths)):
                soundfile.write(output / folder / f"{name}-{number:03}.flac", piece.clip(-1, 1), RATE)
