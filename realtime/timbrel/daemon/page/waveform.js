// A song's outline, and drawing it.

const PEAKS_PER_SECOND = 100;
const DECODING_RATE = 8000;

/** The height of each 10 ms, from 0 to 1. Empty if the browser cannot decode the file. */
export async function readPeaks(file) {
  const context = new OfflineAudioContext(1, 1, DECODING_RATE);
  const audio = await context.decodeAudioData(await file.arrayBuffer()).catch(() => null);
  if (!audio) return new Float32Array(0);
  const size = DECODING_RATE / PEAKS_PER_SECOND;
  const energy = new Float32Array(Math.ceil(audio.length / size));
  for (let channel = 0; channel < audio.numberOfChannels; channel++) {
    audio.getChannelData(channel).forEach((sample, at) => (energy[Math.floor(at / size)] += sample * sample));
  }
  const most = energy.reduce((a, b) => Math.max(a, b), 1e-12);
  return energy.map((value) => Math.sqrt(value / most));
}

/** Draw the seconds `from` to `to` as bars, each in the colour `colourAt(its time)`. */
export function drawWaveform(canvas, peaks, from, to, colourAt) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  if (!canvas.width) return;
  const context = canvas.getContext("2d");
  const pitch = 3 * devicePixelRatio;
  const seconds = ((to - from) * pitch) / canvas.width;
  // Bars are tied to times and not to pixels, so they slide without shimmering.
  for (let bar = Math.max(0, Math.floor(from / seconds)); bar * seconds < to; bar++) {
    const first = Math.floor(bar * seconds * PEAKS_PER_SECOND);
    const part = peaks.subarray(first, first + Math.ceil(seconds * PEAKS_PER_SECOND));
    const height = Math.max(2, (0.92 * canvas.height * part.reduce((a, b) => a + b, 0)) / (part.length || 1));
    context.fillStyle = colourAt(bar * seconds);
    context.fillRect((bar - from / seconds) * pitch, (canvas.height - height) / 2, 0.67 * pitch, height);
  }
}
