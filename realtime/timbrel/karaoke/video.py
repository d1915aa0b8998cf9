"""A karaoke video, drawn by the user's own ffmpeg."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from timbrel import files
from timbrel.errors import TimbrelError
from timbrel.formats import ass
from timbrel.formats.ass_style import Style
from timbrel.lyrics.alignment import Alignment

SUFFIXES = (".mp4", ".mkv", ".mov")
WIDTH, HEIGHT, FRAME_RATE = 1280, 720, 30
_BACKDROP = "0x141A33"
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")


def check_video(path: Path, *, inputs: Sequence[Path]) -> None:
    """Refuse, before the work starts, a video that cannot be made."""
    if path.suffix.lower() not in SUFFIXES:
        raise TimbrelError(f"cannot write the video {path}: use {', '.join(SUFFIXES)}")
    files.check_output(path, inputs=inputs)
    if " ass " not in _ffmpeg(["-filters"]).stdout:
        raise TimbrelError("this ffmpeg was built without libass, which draws the lyrics: install a full build")


def write_video(
    path: Path, alignment: Alignment, audio: Path, *, style: Style | None = None, background: Path | None = None
) -> None:
    """The lyrics over a plain backdrop, or over the picture or film `background`, with the sound of `audio`."""
    from timbrel.audio.file import FileSource

    with FileSource(audio) as source:
        seconds = sum(map(len, source)) / source.sample_rate
    picture, fit = ["-f", "lavfi", "-i", f"color=c={_BACKDROP}:s={WIDTH}x{HEIGHT}:r={FRAME_RATE}"], "null"
    if background:
        fit = (
            f"scale={WIDTH}:{HEIGHT}:force_original_aspect_ratio=increase,crop={WIDTH}:{HEIGHT},setsar=1,format=yuv420p"
        )
        if background.suffix.lower() in _PICTURE_SUFFIXES:
            # Looping after the scaling decodes and scales the picture only once.
            picture = ["-f", "image2", "-pattern_type", "none", "-framerate", str(FRAME_RATE), "-i", _url(background)]
            fit += f",loop=-1:1,setpts=N/{FRAME_RATE}/TB"
        else:
            picture, fit = ["-stream_loop", "-1", "-i", _url(background)], f"{fit},fps={FRAME_RATE}"
    with tempfile.TemporaryDirectory() as folder, files.atomic_output(path) as scratch:
        # With a fixed name in the working folder, no path of the user's has to be quoted in a filter.
        files.write_text(Path(folder, "lyrics.ass"), ass.dumps(alignment, style, title_card=True))
        streams = ["-i", _url(audio), "-map", "0:v:0", "-map", "1:a:0", "-map_metadata", "-1", "-t", f"{seconds:.3f}"]
        coding = ["-pix_fmt", "yuv420p", "-preset", "veryfast", "-c:a", "aac", "-b:a", "192k", "-ar", "48000"]
        drawing = ["-vf", f"{fit},ass=lyrics.ass", "-movflags", "+faststart"]
        result = _ffmpeg([*picture, *streams, *drawing, *coding, _url(scratch)], folder)
        if result.returncode:
            reason = (result.stderr.strip().splitlines() or [f"exit status {result.returncode}"])[-1]
            raise TimbrelError(f"ffmpeg could not make {path}: {reason}")


def _url(path: Path) -> str:
    return f"file:{path.absolute()}"


def _ffmpeg(arguments: list[str], folder: str | None = None) -> subprocess.CompletedProcess[str]:
    if not (program := shutil.which("ffmpeg")):
        raise TimbrelError("a video needs ffmpeg, which is not on the PATH: install it, or write an .ass file instead")
    command = [str(Path(program).absolute()), "-nostdin", "-hide_banner", "-loglevel", "error", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", check=False)
