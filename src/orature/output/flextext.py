"""Write interlinear texts for FLEx, with times and speakers."""

import uuid
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement

from orature.corpus.records import Transcript
from orature.corpus.xml_files import xml_text

UNLISTED_LANGUAGE = "qaa"


def flextext(transcript: Transcript, _destination: Path, code: str = UNLISTED_LANGUAGE) -> str:
    """A paragraph for each utterance, since FLEx puts a sign between unpunctuated phrases."""

    def item(parent: Element, kind: str, text: str) -> None:
        SubElement(parent, "item", type=kind, lang=code).text = text

    # FLEx drops the times and the speaker of a phrase that names no media file.
    location = transcript.path.as_uri()
    media = str(uuid.uuid5(uuid.NAMESPACE_URL, location))
    document = Element("document", version="2")
    document.append(Comment("Orature"))
    text = SubElement(document, "interlinear-text")
    item(text, "title", transcript.path.stem)
    paragraphs = SubElement(text, "paragraphs")
    for segment in (segment for segment in transcript.segments if segment.text):
        facts = {
            "begin-time-offset": str(round(segment.start * 1000)),
            "end-time-offset": str(round(segment.end * 1000)),
            "media-file": media,
            **({"speaker": segment.speaker} if segment.speaker else {}),
        }
        phrase = SubElement(SubElement(SubElement(paragraphs, "paragraph"), "phrases"), "phrase")
        phrase.attrib |= facts
        item(phrase, "txt", segment.text)
        words = SubElement(phrase, "words")
        for word in segment.words:
            item(SubElement(words, "word"), "txt", word.text)
    SubElement(SubElement(text, "languages"), "language", lang=code, vernacular="true")
    files = SubElement(text, "media-files", {"offset-type": "milliseconds"})
    SubElement(files, "media", guid=media, location=location)
    return xml_text(document)
