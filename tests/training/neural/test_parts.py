"""The parts that every network's training shares."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from timbrel_training.neural import effects, loop  # noqa: E402
from timbrel_training.neural.bank import Bank  # noqa: E402
from timbrel_training.neural.optimiser import orthogonalise  # noqa: E402
from timbrel_training.neural.spectrum import LogMel  # noqa: E402

CPU = torch.device("cpu")


def sine(hertz, samples=16000):
    return np.sin(2 * np.pi * hertz * np.arange(samples) / 16000).astype(np.float32)


def test_a_crop_stays_in_its_recording_and_moves_its_pitch_with_its_speed():
    bank = Bank([sine(400), 0.01 * sine(1000, 4000)], CPU)
    crops = bank.crop(torch.tensor([0, 1]), 16000, torch.tensor([[1.5], [0.5]]))
    assert torch.fft.rfft(crops).abs().argmax(-1).tolist() == [600, 500]
    assert effects.rms(crops).flatten().tolist() == pytest.approx([1, 1], abs=0.02)


@pytest.mark.parametrize("name", ["equalise", "band_limit", "echo", "distort", "room"])
def test_effects_leave_a_sound_at_its_time(name):
    torch.manual_seed(0)
    effect = effects.Rooms([], CPU) if name == "room" else getattr(effects, name)
    clicks = torch.zeros(6, 16000)
    clicks[:, 5000] = 1
    changed = effect(clicks)
    assert (changed.abs().argmax(-1) - 5000).abs().max() <= 2
    assert name == "distort" or not torch.allclose(changed, clicks, atol=1e-3)


def test_sometimes_changes_its_share_of_the_rows():
    assert effects.sometimes(0.25, lambda rows: rows + 1, torch.zeros(40, 1)).sum() == 10


def test_log_mel_matches_librosa():
    import librosa

    audio = np.random.default_rng(0).normal(size=3200).astype(np.float32)
    front = LogMel(torch.from_numpy(librosa.filters.mel(sr=16000, n_fft=400, n_mels=80)))
    ours, _ = front(torch.from_numpy(audio).view(1, -1, 320), torch.zeros(1, front.overlap))
    padded = np.pad(audio, (front.overlap, 0))
    theirs = librosa.feature.melspectrogram(y=padded, sr=16000, n_fft=400, hop_length=160, n_mels=80, center=False)
    np.testing.assert_allclose(ours[0].T, np.log10(theirs), atol=1e-3)


def test_muons_step_keeps_the_directions_and_evens_their_sizes():
    torch.manual_seed(0)
    left, right = torch.linalg.qr(torch.randn(40, 8))[0], torch.linalg.qr(torch.randn(8, 8))[0]
    turned = left.T @ orthogonalise(left * torch.logspace(0, -1.5, 8) @ right.T).float() @ right
    assert turned.numpy() == pytest.approx(np.diag(turned.diagonal()), abs=0.1)
    assert 0.6 < turned.diagonal().min() < turned.diagonal().max() < 1.3


@pytest.mark.parametrize("muon", [False, True])
def test_a_stopped_run_resumes_with_new_draws_and_ends_as_an_unbroken_one(tmp_path, monkeypatch, muon):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    draws = []

    def train(name, stop_at=None):
        torch.manual_seed(0)
        network, calls = torch.nn.Linear(2, 1), []

        def next_loss():
            if len(calls) == stop_at:
                raise KeyboardInterrupt
            calls.append(1)
            draws.append(torch.rand(()).item())
            return (network(torch.eye(2)) - 3).square().mean()

        loop.fit(
            network,
            next_loss,
            loop.Budget(steps=20),
            learning_rate=0.1,
            checkpoint=tmp_path / name,
            orthogonal=[network.weight] * muon,
        )
        return network.weight, len(calls)

    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at=8)
    (resumed, steps), (whole, _) = train("broken"), train("whole")
    assert steps == 12
    assert len(set(draws[:20])) == 20
    assert torch.equal(resumed, whole)
    assert train("whole")[1] == 0
