"""A tiny model that hears a pure tone as a phone, and songs made of such tones.

It is never wrong, so a test of the plumbing around it can ask for exact answers.
"""

import io

import numpy as np
import onnx
import soundfile
from onnx import TensorProto, helper, numpy_helper

from timbrel.labels import NONE, PHONE_LABELS, PHONES, VOWELS
from timbrel.lyrics.text import parse_lyrics
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo

RATE, FRAME = 16000, 320
HERTZ = {phone: 200 + 100 * index for index, phone in enumerate(PHONES)}
LEVEL = 0.3
LINES = ["paper boats along the drain", "carry every light back home", "silver rivers under glass"]
LYRICS = "\n".join(LINES)


def write_tone_model(path):
    angles = 2 * np.pi * np.outer(np.arange(FRAME) / RATE, [*HERTZ.values(), 0])
    wanted = np.array([label != NONE for label in PHONE_LABELS])
    constants = {
        "cosines": np.cos(angles) * wanted * 2 / FRAME,
        "sines": np.sin(angles) * wanted * 2 / FRAME,
        "floor": np.where(wanted, 1e-6, 1e-3),
    }
    nodes = [
        helper.make_node("MatMul", ["features", "cosines"], ["real"]),
        helper.make_node("MatMul", ["features", "sines"], ["imaginary"]),
        helper.make_node("Mul", ["real", "real"], ["real2"]),
        helper.make_node("Mul", ["imaginary", "imaginary"], ["imaginary2"]),
        helper.make_node("Sum", ["real2", "imaginary2", "floor"], ["power"]),
        helper.make_node("Log", ["power"], ["logits"]),
        helper.make_node("Softmax", ["logits"], ["posteriors"]),
    ]
    graph = helper.make_graph(
        nodes,
        "tones",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["streams", "frames", FRAME])],
        [helper.make_tensor_value_info("posteriors", TensorProto.FLOAT, ["streams", "frames", len(PHONE_LABELS)])],
        [numpy_helper.from_array(value.astype(np.float32), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    info = ModelInfo("phonemes", list(PHONE_LABELS), [0.7 / len(PHONES)] * len(PHONES) + [0.3], ["waveform"], 0.02)
    helper.set_model_props(model, {METADATA_KEY: info.to_json()})
    onnx.save(model, path)
    return path


def tones(*parts, rate=RATE):
    """Audio from (phone or "none", seconds) pairs."""
    hertz = np.concatenate([np.full(round(seconds * rate), HERTZ.get(phone, 0)) for phone, seconds in parts])
    return (LEVEL * np.sin(2 * np.pi * hertz * np.arange(len(hertz)) / rate)).astype(np.float32)


def tone_song(lyrics=LYRICS, rate=RATE, intro=0.5):
    """The lyrics as tones, and each word's start."""
    parts, starts = [(NONE, intro)], []
    for line in parse_lyrics(lyrics, "en").lines:
        for word in line.words:
            starts.append(sum(seconds for _, seconds in parts))
            parts += [(phone, 0.16 if phone in VOWELS else 0.08) for phone in word.phones]
        parts.append((NONE, 0.5))
    return tones(*parts, rate=rate), starts


def s16le(samples):
    return np.round(samples * 32767).astype("<i2").tobytes()


def wav_bytes(samples, rate=RATE, subtype="PCM_16", format="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format)
    return file.getvalue()
