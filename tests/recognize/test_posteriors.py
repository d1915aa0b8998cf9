"""Model files, and the three ways to run them, on graphs whose right answer is known."""

import json

import numpy as np
import onnx
import pytest

from timbrel import TimbrelError
from timbrel.recognize.metadata import METADATA_KEY, ModelInfo
from timbrel.recognize.model import load_model
from timbrel.recognize.posteriors import PosteriorStream, feed_together

# Its state is the last two frames' means, and it answers with the mean of two frames ago.
DELAY = """delay (float[S,T,320] features, float[S,2,1] past) => (float[S,T,1] posteriors, float[S,2,1] next_past)
<int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] back = {-2}, int64[1] far = {99999}> {
    means = ReduceMean(features, two)
    all = Concat<axis=1>(past, means)
    posteriors = Slice(all, zero, back, one)
    next_past = Slice(all, back, far, one)
}"""
# The mean of five frames about each, which is wrong within two of a window's edge.
SMOOTH = """smooth (float[S,T,320] features) => (float[S,T,1] posteriors) <int64[1] two = {2}> {
    means = ReduceMean(features, two)
    turned = Transpose<perm=[0,2,1]>(means)
    pooled = AveragePool<kernel_shape=[5], pads=[2,2], count_include_pad=1>(turned)
    posteriors = Transpose<perm=[0,2,1]>(pooled)
}"""


def write(path, graph, metadata=None, **settings):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18]> {graph}')
    info = ModelInfo("phonemes", ["mean"], [1.0], ["waveform"], 0.02, **settings)
    if metadata != {}:
        onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(json.loads(info.to_json()) | (metadata or {}))})
    onnx.save(model, path)
    return path


def staircase(frames):
    return np.repeat(np.arange(1, frames + 1, dtype=np.float32) / 1024, 320)


def run(stream, audio, chunk):
    rows = [stream.feed(audio[start : start + chunk]) for start in range(0, len(audio), chunk)]
    return np.concatenate([*rows, stream.flush()])[:, 0] * 1024


@pytest.mark.parametrize("chunk", [77, 320, 10**6])
@pytest.mark.parametrize("stride", [1, 2, 7])
def test_the_lookahead_is_taken_off(tmp_path, chunk, stride):
    stream = PosteriorStream(write(tmp_path / "m.onnx", DELAY, lookahead=2, stride=stride), 16000)
    np.testing.assert_allclose(run(stream, staircase(300), chunk), np.arange(1, 301), rtol=1e-5)
    np.testing.assert_allclose(run(stream, staircase(2)[:480], chunk), [1, 1], rtol=1e-5)
    assert stream.flush().shape == (0, 1)


@pytest.mark.parametrize("frames", [1, 19, 20, 21, 36, 37, 300])
def test_windows_join_without_a_seam(tmp_path, frames):
    stream = PosteriorStream(write(tmp_path / "m.onnx", SMOOTH, window=20, margin=2), 16000)
    expected = np.convolve(np.arange(1, frames + 1), np.ones(5) / 5)[2:-2]
    for chunk in (500, 10**6):
        np.testing.assert_allclose(run(stream, staircase(frames), chunk), expected, rtol=1e-5)


def test_streams_fed_together_match_streams_fed_alone(tmp_path):
    delay = write(tmp_path / "delay.onnx", DELAY, lookahead=2, stride=2)
    models = [delay, delay, write(tmp_path / "smooth.onnx", SMOOTH, window=20, margin=2), delay, "phonemes-svm"]
    together, alone = ([PosteriorStream(model, 16000) for model in models] for _ in range(2))
    rng = np.random.default_rng(0)
    for _ in range(20):
        chunks = [rng.normal(size=rng.choice([0, 100, 320, 1000, 45000])).astype(np.float32) for _ in models]
        with pytest.raises(TimbrelError, match="NaN"):
            feed_together(together, [*chunks[:-1], np.array([np.nan])])
        for found, stream, chunk in zip(feed_together(together, chunks), alone, chunks, strict=True):
            np.testing.assert_allclose(found, stream.feed(chunk), atol=1e-4)


def test_a_model_is_opened_once_until_its_file_changes(tmp_path):
    path = write(tmp_path / "m.onnx", DELAY, lookahead=2)
    assert load_model(path) is load_model(str(path))
    assert load_model(write(path, SMOOTH, window=20)).info.window == 20


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({}, "not a Timbrel model"),
        ({"version": 3}, "newer Timbrel"),
        ({"stride": 0}, "damaged"),
        ({"step": "fast"}, "damaged"),
        ({"priors": []}, "damaged"),
        ({"window": 4, "margin": 2}, "damaged"),
        ({"groups": ["mfcc13"]}, "do not fit"),
        ({"groups": ["chroma"]}, "unknown feature group"),
        ({"framing": "onset"}, "do not suit"),
    ],
)
def test_a_wrong_model_is_refused(tmp_path, metadata, cause):
    with pytest.raises(TimbrelError, match=cause):
        PosteriorStream(write(tmp_path / "m.onnx", SMOOTH, metadata), 16000)


def test_what_is_no_model_is_refused(tmp_path):
    whole = write(tmp_path / "m.onnx", SMOOTH).read_bytes()
    for index, content in enumerate((b"", b"not a model", whole[:100])):
        (tmp_path / f"{index}.onnx").write_bytes(content)
        with pytest.raises(TimbrelError, match="not an ONNX model"):
            load_model(tmp_path / f"{index}.onnx")
    for name in ("kazoo", "", None, "a\0b", tmp_path):
        with pytest.raises(TimbrelError, match=r"unknown model.*piano-guitar"):
            load_model(name)
