"""Training a phoneme network on a studio's batches."""

from pathlib import Path

from torch import Tensor, nn

from timbrel_training.neural.loop import Budget, fit, half_precision
from timbrel_training.neural.phonemes.network import WINDOW, PhonemeNetwork
from timbrel_training.neural.phonemes.studio import Studio

FRESH_SPEED_UP = 10  # for the parts that Whisper does not have
STREAMING_CUTS = 2  # a streaming network remembers little, so more and shorter crops teach it more for the same work


def teach(
    network: PhonemeNetwork,
    studio: Studio,
    budget: Budget,
    *,
    learning_rate: float,
    batch_size: int,
    checkpoint: Path,
    muon: bool = False,
) -> None:
    """A batch holds `batch_size` times `WINDOW` frames."""
    cuts = STREAMING_CUTS if network.lookahead else 1

    def next_loss() -> Tensor:
        frames, targets = studio.batch(batch_size * cuts, WINDOW // cuts)
        network.priors.lerp_(targets.sum((0, 1)) / targets.sum().clamp(min=1), 0.01)
        with half_precision(frames.device):
            logits = network.logits(frames)[:, network.lookahead :]
        return -(targets[:, : logits.shape[1]] * logits.log_softmax(-1)).sum(-1).mean()

    body, fresh = nn.ParameterList(), nn.ParameterList()
    for name, parameter in network.named_parameters():
        (fresh if name.startswith(("head", "distance")) else body).append(parameter)
    rates: dict[nn.Module, float] = {body: learning_rate, fresh: learning_rate * FRESH_SPEED_UP}
    inner = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear) and layer is not network.head]
    fit(network, next_loss, budget, learning_rate=rates, checkpoint=checkpoint, orthogonal=inner if muon else ())
