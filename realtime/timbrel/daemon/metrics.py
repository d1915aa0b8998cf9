"""What `/metrics` reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

DELAY_BUCKETS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 5)
ALIGNMENT_BUCKETS = (0.1, 0.5, 1, 2, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.streams = Gauge("timbrel_streams", "Live streams that are open.", registry=registry)
        self.viewers = Gauge("timbrel_viewers", "Viewers that are connected.", registry=registry)
        self.alignments = Gauge("timbrel_alignments", "Alignments uploading, waiting or running.", registry=registry)
        self.audio = Counter("timbrel_stream_audio_seconds", "Live audio that was heard.", registry=registry)
        self.faults = Counter("timbrel_errors", "Errors sent to clients.", ["code"], registry=registry)
        self.delay = Histogram(
            "timbrel_stream_delay_seconds",
            "From the arrival of a batch's oldest audio to its events.",
            buckets=DELAY_BUCKETS,
            registry=registry,
        )
        self.alignment_time = Histogram(
            "timbrel_alignment_seconds", "Time that an alignment ran.", buckets=ALIGNMENT_BUCKETS, registry=registry
        )
