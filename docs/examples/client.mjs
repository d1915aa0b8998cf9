// Follow lyrics in raw 16 kHz mono PCM: node client.mjs ws://127.0.0.1:8765 lyrics.txt song.pcm
// It is written for Node.js 26. A browser's WebSocket is the same.
import { readFileSync } from "node:fs";

const [address, lyricsPath, pcmPath] = process.argv.slice(2);
const socket = new WebSocket(`${address}/v1/stream`);

socket.onopen = () => {
  socket.send(JSON.stringify({ lyrics: readFileSync(lyricsPath, "utf8"), sample_rate: 16000, encoding: "s16le" }));
  const pcm = readFileSync(pcmPath);
  for (let first = 0; first < pcm.length; first += 32000) socket.send(pcm.subarray(first, first + 32000));
  socket.send(JSON.stringify({ eof: 1 }));
};
socket.onmessage = ({ data }) => {
  const event = JSON.parse(data);
  if (event.type === "word") console.log(event.time.toFixed(2), event.text);
  if (event.type === "error") throw new Error(event.message);
};
