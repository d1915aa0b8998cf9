// Runs on the audio thread: gathers the microphone's samples into chunks of about 20 ms.
registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    chunk = new Float32Array(Math.round(sampleRate / 50));
    filled = 0;

    process([channels]) {
      for (const sample of channels[0] ?? []) {
        this.chunk[this.filled++] = sample;
        if (this.filled === this.chunk.length) {
          this.port.postMessage(this.chunk);
          this.filled = 0;
        }
      }
      return true;
    }
  },
);
