"""The machine's sound inputs, through PortAudio."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

from timbrel.errors import TimbrelError


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    host: str  # ALSA, Core Audio, WASAPI and so on
    channels: int
    sample_rate: int
    default: bool


def portaudio() -> ModuleType:
    """sounddevice, imported late: the import starts PortAudio, which files and pipes do without."""
    try:
        import sounddevice
    except OSError as error:
        raise TimbrelError(
            "a microphone needs the PortAudio library, which is missing; on Debian or Ubuntu, install libportaudio2"
        ) from error
    except Exception as error:  # its own PortAudioError cannot be named when the import fails
        raise TimbrelError(f"cannot start PortAudio: {error}") from error
    module: ModuleType = sounddevice
    return module


def input_devices() -> list[Device]:
    sounddevice = portaudio()
    hosts = sounddevice.query_hostapis()
    default = sounddevice.default.device[0]

    def describe(index: int, info: dict[str, Any]) -> Device:
        host, rate = hosts[info["hostapi"]]["name"], round(info["default_samplerate"])
        return Device(index, info["name"], host, info["max_input_channels"], rate, index == default)

    devices = (describe(index, info) for index, info in enumerate(sounddevice.query_devices()))
    return [device for device in devices if device.channels]


def find_device(wanted: str | int | None) -> Device:
    """The input with this number, or with this name or part of it; the default one for None."""
    devices = input_devices()
    if not devices and wanted is None:
        raise TimbrelError("there is no microphone or other input device; give an audio file, or try `timbrel demo`")
    if wanted is None:
        return max(devices, key=lambda device: device.default)
    text = str(wanted).casefold()
    if text.isdecimal():
        found = [device for device in devices if device.index == int(text)]
    else:
        found = [device for device in devices if text == device.name.casefold()]
        found = found or [device for device in devices if text in device.name.casefold()]
    if not found:
        raise TimbrelError(f"there is no input device {wanted!r}; `timbrel devices` lists them")
    # Windows lists one device under each of its sound systems, and any of those will do.
    rivals = [device for device in found if device.host == found[0].host]
    if len(rivals) > 1:
        choices = ", ".join(f"{device.index} ({device.name})" for device in rivals)
        raise TimbrelError(f"several input devices match {wanted!r}; give one's number: {choices}")
    return found[0]
