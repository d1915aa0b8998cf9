import numpy as np

from timbrel.audio.ring import RingBuffer


def test_each_frame_is_read_once_in_order_or_counted_as_missed():
    rng, ring = np.random.default_rng(0), RingBuffer(100, 2)
    stream, position, overruns = [], 0, 0
    for _ in range(500):
        for _ in range(rng.integers(0, 4)):
            block = rng.random((rng.integers(0, 130), 2), np.float32)
            if rng.random() < 0.2:
                block[:] = 0
                ring.write_silence(len(block))
            else:
                ring.write(block)
            stream.extend(block.tolist())
        missed, block = ring.read()
        assert missed == max(0, len(stream) - position - 100)
        assert block.tolist() == stream[position + missed :]
        position, overruns = len(stream), overruns + bool(missed)
    assert 50 < overruns < 450
