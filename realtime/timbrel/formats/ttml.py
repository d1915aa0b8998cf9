"""TTML in the dialect of music players: a span for each syllable, with times counted from the start of the song."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from timbrel.errors import TimbrelError
from timbrel.formats.clock import checked_time, clock, read_clock
from timbrel.formats.fragments import Fragment, join_fragments, split_line
from timbrel.formats.layout import shown_lines
from timbrel.lyrics.alignment import Alignment, TimedLine
from timbrel.lyrics.words import clean_text, is_word

_NAMESPACES = {
    "xmlns": "http://www.w3.org/ns/ttml",
    "xmlns:ttm": "http://www.w3.org/ns/ttml#metadata",
    "xmlns:itunes": "http://music.apple.com/lyric-ttml-internal",
    "xmlns:amll": "http://www.example.com/ns/amll",
}
_BACKING, _UNSUNG = "x-bg", ("x-translation", "x-roman")
_DEEPEST = 50

Span = tuple[float, float]


def dumps(alignment: Alignment) -> str:
    lines = shown_lines(alignment.lines)
    timing = {"itunes:timing": "Word" if alignment.words else "Line", "xml:lang": alignment.language or "und"}
    root = Element("tt", _NAMESPACES | timing)
    metadata = SubElement(SubElement(root, "head"), "metadata")
    agents = {singer: f"v{i}" for i, singer in enumerate(dict.fromkeys(line.singer for line in lines), 1)}
    for singer, agent in agents.items():
        element = SubElement(metadata, "ttm:agent", {"type": "person", "xml:id": agent})
        if singer:
            SubElement(element, "ttm:name", type="full").text = singer
    for key, value in {"musicName": alignment.title, "artists": alignment.artist}.items():
        if value:
            SubElement(metadata, "amll:meta", key=key, value=value)

    body = SubElement(root, "body", dur=clock(max([alignment.duration or 0.0, *(line.end for line in lines)])))
    for section, numbered in groupby(enumerate(lines, 1), lambda pair: pair[1].section):
        # A division has no times of its own, so that W3C readers do not add them to its lines'.
        division = SubElement(body, "div", {"itunes:song-part": section} if section else {})
        for number, line in numbered:
            attributes = {"ttm:agent": agents[line.singer], "itunes:key": f"L{number}"}
            _fill(SubElement(division, "p", _times(line.start, line.end) | attributes), line)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{clean_text(tostring(root, encoding="unicode"))}\n'


def _times(start: float, end: float) -> dict[str, str]:
    return {"begin": clock(start), "end": clock(end)}


def _fill(paragraph: Element, line: TimedLine) -> None:
    if not line.words:
        paragraph.text = " ".join(line.text.split())
    for backing, group in groupby(split_line(line), lambda fragment: fragment.backing):
        fragments, parent = list(group), paragraph
        if backing:
            parent = SubElement(paragraph, "span", _times(fragments[0].start, fragments[-1].end))
            parent.set("ttm:role", _BACKING)
        for fragment in fragments:
            span = SubElement(parent, "span", _times(fragment.start, fragment.end))
            span.text = fragment.text.rstrip()
            (parent if backing and fragment is fragments[-1] else span).tail = fragment.text[len(span.text) :]


def loads(text: str) -> Alignment:
    if "<!DOCTYPE" in text:
        raise TimbrelError("TTML has no DOCTYPE, and this file has one")
    try:
        root = fromstring(re.sub(r"<\?xml[^<>]*>", "", text, count=1).strip())
    except ParseError as error:
        raise TimbrelError(f"the XML is damaged: {error}") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
    reader = _Reader(root)
    lines = tuple(line for body in root.findall("body") for line in reader.lines(body, None, None, 0))
    meta = {element.get("key"): _squeeze(element.get("value")) for element in root.iter("meta")}
    title = meta.get("musicName") or _squeeze(root.findtext("head//title"))
    language = root.get("lang")
    return Alignment(lines, None if language == "und" else language or None, title=title, artist=meta.get("artists"))


def _squeeze(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


class _Reader:
    def __init__(self, root: Element) -> None:
        agents = {agent.get("id"): _squeeze(agent.findtext("name")) for agent in root.iter("agent")}
        used = {line.get("agent") for line in root.iter("p")}
        # Agents without names tell singers apart only if there are several.
        are_unnamed = len(used) > 1 and not any(agents.values())
        self._singers = {agent: agents.get(agent) or (_squeeze(agent) if are_unnamed else None) for agent in used}
        ticks = int(rate) if re.fullmatch(r"[1-9]\d{0,11}", rate := root.get("tickRate", "")) else 1
        self._units = {"h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001, "t": 1 / ticks}

    def lines(self, parent: Element, span: Span | None, section: str | None, depth: int) -> Iterator[TimedLine]:
        for element in parent:
            own = self._span(element, span, depth)
            if element.tag == "div":
                part = _squeeze(element.get("song-part") or element.get("songPart"))
                yield from self.lines(element, own or span, part or section, depth + 1)
            elif element.tag == "p" and (line := self._line(element, own or span)):
                yield replace(line, section=section, singer=self._singers[element.get("agent")])

    def _line(self, paragraph: Element, span: Span | None) -> TimedLine | None:
        fragments = list(self._fragments(paragraph, span or (0.0, 0.0), False, 0))
        text = " ".join("".join(fragment.text for fragment in fragments).split())
        if not is_word(text):
            return None
        if paragraph.find(".//span[@begin]") is not None and (line := join_fragments(fragments)):
            return replace(line, start=min(span[0], line.start), end=max(span[1], line.end)) if span else line
        if not span:
            raise TimbrelError(f"the line {text[:40]!r} has no times")
        return TimedLine(text, *span)

    def _fragments(self, parent: Element, span: Span, backing: bool, depth: int) -> Iterator[Fragment]:
        yield Fragment(parent.text or "", *span, backing=backing)
        edge = span[0]
        for element in parent:
            role = element.get("role")
            if element.tag == "br" or role == _BACKING:
                yield Fragment(" ", edge, edge)
            if element.tag == "span" and role not in _UNSUNG:
                own = self._span(element, span, depth) or span
                yield from self._fragments(element, own, backing or role == _BACKING, depth + 1)
                edge = own[1]
            yield Fragment(element.tail or "", edge, edge, backing=backing)

    def _span(self, element: Element, parent: Span | None, depth: int) -> Span | None:
        if depth > _DEEPEST:
            raise TimbrelError(f"its elements are nested more than {_DEEPEST} deep")
        if "begin" not in element.attrib:
            return None
        start = self._time(element.attrib["begin"])
        end = (
            self._time(element.attrib["end"])
            if "end" in element.attrib
            else start + self._time(element.get("dur", "0"))
        )
        if end < start:
            raise TimbrelError(f"the element at {start:g} s ends before it starts")
        # W3C's TTML counts from the parent's start. Such a time shows itself by ending before the parent begins.
        shift = parent[0] if parent and end < parent[0] and element.get("role") != _BACKING else 0.0
        return start + shift, end + shift

    def _time(self, text: str) -> float:
        if counted := re.fullmatch(r"(\d{1,18}(?:\.\d+)?)(h|ms?|s|t)", text.strip()):
            return checked_time(float(counted[1]) * self._units[counted[2]])
        if text.count(":") > 2:
            raise TimbrelError(f"the time {text[:20]!r} counts video frames; write it as HH:MM:SS.fff")
        return read_clock(text)
