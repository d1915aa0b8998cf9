"""The peers of aligning and following, built as their users build them. Needs the `neural` extra and a download."""

import difflib
import re
from functools import cache

import numpy as np
import torch
from anyascii import anyascii

from timbrel.lyrics.words import word_spans

RATE = 16000
CTC_STEP = 0.02
CTC_PIECE, CTC_MARGIN = 30, 1  # seconds
WHISPER_WINDOW, WHISPER_HOP = 6, 1  # seconds


def lines_of_words(lyrics):
    lines = [[line[start:end] for start, end in word_spans(line)] for line in lyrics.splitlines()]
    return [[re.sub("[^A-Z']", "", anyascii(word).upper()) for word in line] for line in lines if line]


@cache
def wav2vec2():
    from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

    name = "facebook/wav2vec2-base-960h"
    return Wav2Vec2ForCTC.from_pretrained(name).eval(), Wav2Vec2Processor.from_pretrained(name).tokenizer.get_vocab()


@torch.inference_mode()
def ctc_forward(audio):
    """Log posteriors of letters, from 30 s pieces as in WhisperX."""
    model, parts = wav2vec2()[0], []
    for start in range(0, len(audio), CTC_PIECE * RATE):
        first = max(start - CTC_MARGIN * RATE, 0)
        piece = torch.from_numpy(audio[first : start + (CTC_PIECE + CTC_MARGIN) * RATE])
        logits = model(((piece - piece.mean()) / (piece.std() + 1e-7))[None]).logits[0]
        parts.append(logits[round((start - first) / RATE / CTC_STEP) :][: round(CTC_PIECE / CTC_STEP)])
    return torch.cat(parts).log_softmax(-1).numpy()


def ctc_word_starts(audio, lyrics):
    """Forced alignment of the whole text."""
    logs, vocabulary = ctc_forward(audio), wav2vec2()[1]
    tokens, firsts = [], []
    for word in (word for line in lines_of_words(lyrics) for word in line):
        firsts.append(2 * len(tokens) + 1)
        tokens += [vocabulary[letter] for letter in word + "|"]
    states = np.zeros(2 * len(tokens) + 1, int)
    states[1::2] = tokens
    no_skip = np.where(states != np.roll(states, 2), 0, -np.inf)
    scores = np.full(len(states) + 2, -np.inf)
    scores[2] = 0
    moves = np.empty((len(logs), len(states)), np.int8)
    for frame, row in enumerate(logs):
        options = np.stack([scores[2:], scores[1:-1], scores[:-2] + no_skip])
        moves[frame] = options.argmax(axis=0)
        scores[2:] = options.max(axis=0) + row[states]
    path, state = np.empty(len(logs), int), len(states) - 1
    for frame in reversed(range(len(logs))):
        path[frame] = state
        state -= int(moves[frame, state])
    return (np.searchsorted(path, firsts) * CTC_STEP).tolist()


@cache
def whisper():
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    name = "openai/whisper-base"
    return WhisperForConditionalGeneration.from_pretrained(name).eval(), WhisperProcessor.from_pretrained(name)


@torch.inference_mode()
def whisper_transcripts(audio, language):
    """Each second, the text of the last six. The time that this takes is not held against it."""
    model, processor = whisper()
    transcripts = []
    for end in range(WHISPER_HOP, len(audio) // RATE + 1, WHISPER_HOP):
        piece = audio[max(end - WHISPER_WINDOW, 0) * RATE : end * RATE]
        features = processor(piece, sampling_rate=RATE, return_tensors="pt").input_features
        tokens = model.generate(features, language=language, task="transcribe", max_new_tokens=32)
        transcripts.append((end, processor.batch_decode(tokens, skip_special_tokens=True)[0]))
    return transcripts


def fuzzy_moves(transcripts, lyrics):
    """Move to the word at which the lyrics best match the end of each transcript, rather near than far."""
    words = [word for line in lines_of_words(lyrics) for word in line]
    moves, cursor = [], -1
    for time, text in transcripts:
        heard = [word for line in lines_of_words(text) for word in line][-8:]
        if len(heard) < 2:
            continue
        matcher = difflib.SequenceMatcher(None, b=" ".join(heard), autojunk=False)
        scores = []
        for index in range(len(words)):
            matcher.set_seq1(" ".join(words[max(index + 1 - len(heard), 0) : index + 1]))
            distance = index - cursor if index >= cursor else 3 * (cursor - index)
            scores.append(matcher.ratio() - 0.2 * distance / (distance + 30))
        if max(scores) > 0.5:
            cursor = int(np.argmax(scores))
            moves.append((time, cursor))
    return moves
