"""How well Timbrel and its peers align and follow a folder of songs.

python tests/benchmarks/lyrics_accuracy.py align|follow SONGS [--only NAME]... [--peer] [--cache DIR]

The peers are slow, so `--only` picks songs by part of their name, and `--cache` keeps what the peers heard.
"""

import argparse
import json
from pathlib import Path

from timbrel.audio.file import read_audio
from timbrel.lyrics.text import parse_lyrics
from timbrel_training.corpora.songs import read_songs
from timbrel_training.evaluation.songs import mean_score, score_alignment, score_following, score_moves, score_starts


def peer_score(job, song, cache):
    import lyrics_peers as peers

    stored = cache and cache / f"{job}-{song.name}.json"
    if stored and stored.exists():
        heard = json.loads(stored.read_text())
    else:
        audio = read_audio(song.audio, peers.RATE)
        if job == "align":
            heard = peers.ctc_word_starts(audio, song.lyrics)
        else:
            heard = peers.whisper_transcripts(audio, parse_lyrics(song.lyrics).language)
        if stored:
            cache.mkdir(parents=True, exist_ok=True)
            stored.write_text(json.dumps(heard))
    if job == "align":
        return score_starts(song.starts, heard)
    return score_moves(song, peers.fuzzy_moves(heard, song.lyrics))


def cell(job, score):
    if job == "align":
        return f"{score.within:.1%}, {score.mean_error:.3f} s"
    return f"{score.on_time:.1%}, {score.right_line:.1%}, {score.right_line_in_time:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["align", "follow"])
    parser.add_argument("songs", type=Path)
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--model", action="append")
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()

    aligning = args.job == "align"
    songs = [song for song in read_songs(args.songs) if not args.only or any(part in song.name for part in args.only)]
    ours = score_alignment if aligning else score_following
    columns = {
        model: [ours(song, model) for song in songs]
        for model in args.model or ["phonemes-align" if aligning else "phonemes"]
    }
    if args.peer:
        name = "wav2vec2-base-960h CTC" if aligning else "Whisper-base, fuzzy matching"
        columns[name] = [peer_score(args.job, song, args.cache) for song in songs]

    print("Within 0.3 s, mean error" if aligning else "On time, right line, right line given 0.3 s to turn", end="\n\n")
    print(f"| Song | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for song, *scores in zip(songs, *columns.values(), strict=True):
        print(f"| {song.name} | {' | '.join(cell(args.job, score) for score in scores)} |")
    print(f"| Mean | {' | '.join(cell(args.job, mean_score(scores)) for scores in columns.values())} |")


if __name__ == "__main__":
    main()
