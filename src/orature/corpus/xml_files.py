"""Open the XML files of other programs, and write XML."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import regex

from orature.errors import OratureError
from orature.files import read_bytes

MAX_NESTING = 100

_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Builder(ElementTree.TreeBuilder):
    depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ValueError(f"elements nest more than {MAX_NESTING} deep")
        return super().start(tag, attributes)

    def end(self, tag: str) -> Element:
        self.depth -= 1
        return super().end(tag)


@contextmanager
def parsed(path: Path, root: str, program: str, comments: bool = False) -> Iterator[Element]:
    """The file's root element. A missing or senseless value, met while reading on, is damage."""
    try:
        builder = _Builder(insert_comments=comments, insert_pis=comments)
        document = ElementTree.fromstring(read_bytes(path), ElementTree.XMLParser(target=builder))
        if document.tag != root:
            raise ValueError(f"it has no {root}")
        yield document
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise OratureError(
            f"{path}: not a sound {program} file ({cause}). Save it again from {program}."
        ) from error


def xml_text(root: Element) -> str:
    ElementTree.indent(root)
    body = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + body.replace("\r", "&#13;") + "\n"
