"""The cost of listening with `phonemes-svm`, beside peers, in one run on one thread.

    pip install essentia kaldi-native-fbank
    python tests/benchmarks/listen_speed.py SINGING

SINGING is an audio file. A peer stack is that library's cepstra, the shipped model's context and
projection, and a scikit-learn SVC of the shipped model's shape. Peers do no resampling, checking or smoothing.
"""

import os
import re
import sys
import time
import warnings
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

import timbrel
from timbrel.audio.file import read_audio
from timbrel.recognize.model import CARD_FILE, load_model
from timbrel_training.evaluation.scores import markdown_table

RATE, HOP, WINDOW, CEPSTRA = 16000, 320, 512, 24
ROUNDS = 7


def chunks(path, rate, seconds):
    return list(np.resize(read_audio(path, rate), seconds * rate).reshape(50 * seconds, -1))


def race(runners):
    """Each runner's least CPU time a chunk, in microseconds. They take turns, so a busy spell hits all alike."""
    best = dict.fromkeys(runners, np.inf)
    for _ in range(ROUNDS):
        for name, (feed, pieces) in runners.items():
            start = time.process_time()
            for piece in pieces:
                feed(piece)
            best[name] = min(best[name], (time.process_time() - start) / len(pieces) * 1e6)
    return best


def framed(cepstra):
    frame = np.zeros(WINDOW, np.float32)

    def feed(chunk):
        frame[:-HOP], frame[-HOP:] = frame[HOP:], chunk
        return cepstra(frame)

    return feed


def essentia_cepstra():
    import essentia

    essentia.log.infoActive = False
    from essentia import standard

    taper, spectrum = standard.Windowing(type="hann", size=WINDOW), standard.Spectrum(size=WINDOW)
    mfcc = standard.MFCC(inputSize=257, sampleRate=RATE, highFrequencyBound=7200, numberCoefficients=CEPSTRA)
    return framed(lambda frame: mfcc(spectrum(taper(frame)))[1])


def kaldi_cepstra():
    import kaldi_native_fbank as kaldi

    options = kaldi.MfccOptions()
    options.frame_opts.frame_shift_ms, options.frame_opts.frame_length_ms, options.frame_opts.dither = 20, 32, 0
    options.mel_opts.num_bins, options.num_ceps = 40, CEPSTRA
    online = kaldi.OnlineMfcc(options)
    online.accept_waveform(RATE, [0.0] * HOP)

    def feed(chunk):
        online.accept_waveform(RATE, chunk.tolist())
        return online.get_frame(online.num_frames_ready - 1)

    return feed


def librosa_cepstra():
    from librosa.feature import mfcc

    return framed(lambda frame: mfcc(y=frame, sr=RATE, n_mfcc=CEPSTRA, n_fft=WINDOW, n_mels=40, center=False)[:, 0])


def svc(vectors, axes, classes):
    """The values do not change the cost. With so small a C, every row is a support vector."""
    from sklearn.svm import SVC

    rows = np.random.default_rng(0).normal(size=(vectors, axes)).astype(np.float32)
    with warnings.catch_warnings(action="ignore"):
        return SVC(C=1e-3, probability=True).fit(rows, np.arange(vectors) % classes)


def stock_onnx(machine):
    """ONNX's own node for an SVM, which is what skl2onnx exports."""
    import onnxruntime
    from onnx import TensorProto, helper

    with warnings.catch_warnings(action="ignore"):
        node = helper.make_node(
            "SVMClassifier",
            ["X"],
            ["label", "scores"],
            domain="ai.onnx.ml",
            classlabels_ints=machine.classes_.tolist(),
            coefficients=machine.dual_coef_.ravel(),
            kernel_params=[1 / machine.n_features_in_, 0.0, 3.0],
            kernel_type="RBF",
            prob_a=machine.probA_,
            prob_b=machine.probB_,
            rho=machine.intercept_,
            support_vectors=machine.support_vectors_.ravel(),
            vectors_per_class=machine.n_support_.tolist(),
        )
    point, scores = (helper.make_tensor_value_info(name, TensorProto.FLOAT, (1, None)) for name in ("X", "scores"))
    versions = [helper.make_opsetid("", 18), helper.make_opsetid("ai.onnx.ml", 1)]
    model = helper.make_model_gen_version(helper.make_graph([node], "svm", [point], [scores]), opset_imports=versions)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda point: session.run(None, {"X": point})


def stack(cepstra, classify, projection):
    recent = np.zeros((1, len(projection)), np.float32)

    def feed(chunk):
        recent[0, :-CEPSTRA], recent[0, -CEPSTRA:] = recent[0, CEPSTRA:], cepstra(chunk)
        return classify(np.tanh(recent @ projection))  # tanh keeps any library's scale in the kernel's range

    return feed


def against_peers(singing):
    model = load_model("phonemes-svm")
    card = model.path.with_name(CARD_FILE).read_text(encoding="utf-8").replace(",", "")
    axes, trained, kept = map(
        int, re.search(r"projection \| (\d+).*vectors \| (\d+) reduced to (\d+)", card, re.S).groups()
    )
    projection = np.random.default_rng(0).normal(size=((model.info.context + 1) * CEPSTRA, axes)).astype(np.float32)
    full, small = (svc(vectors, axes, len(model.info.labels)) for vectors in (trained, kept))
    audio = chunks(singing, RATE, 4)
    runners = {
        f"Timbrel `phonemes-svm`, {rate / 1000:g} kHz in": (
            timbrel.Recognizer(model, rate).feed,
            chunks(singing, rate, 10),
        )
        for rate in (RATE, 44100, 48000)
    }
    for name, cepstra in {"essentia": essentia_cepstra, "kaldi-native-fbank": kaldi_cepstra}.items():
        runners[f"{name} + ONNX's `SVMClassifier`"] = stack(cepstra(), stock_onnx(full), projection), audio
    runners[f"essentia + that node, cut to {kept} vectors"] = (
        stack(essentia_cepstra(), stock_onnx(small), projection),
        audio,
    )
    runners["librosa + scikit-learn"] = stack(librosa_cepstra(), full.predict_proba, projection), audio[:50]
    runners["librosa's MFCC call alone"] = librosa_cepstra(), audio[:50]
    costs = race(runners)
    ours = next(iter(costs.values()))
    rows = [(name, f"{cost:.0f} µs", f"{cost / ours:.1f}") for name, cost in costs.items()]
    return markdown_table(("Samples in, label out", "CPU for 20 ms", "Times Timbrel's"), rows)


if __name__ == "__main__":
    print(against_peers(Path(sys.argv[1])))
