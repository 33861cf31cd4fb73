"""Read the sheets of Excel workbooks as lines of tab-separated cells."""

import datetime
import io
import warnings
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

import openpyxl

from orature.errors import OratureError
from orature.files import MAX_TEXT_MEGABYTES, read_bytes

MOST_COLUMNS = 200
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ParseError,
    LookupError,
    ValueError,
    TypeError,
    OSError,
)


def read_sheets(path: Path) -> dict[str, list[str]]:
    """The visible sheets that hold anything. A formula gives the value that was saved with it."""
    content = io.BytesIO(read_bytes(path))
    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(content).infolist())
            > MAX_TEXT_MEGABYTES * 10**6
        ):
            raise OratureError(f"{path}: unpacks to over {MAX_TEXT_MEGABYTES} MB. Split the file.")
        with warnings.catch_warnings(action="ignore"):  # They concern styles.
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
            sheets = {
                sheet.title: [
                    "\t".join(map(_text, row)).rstrip("\t") if row.count(None) < len(row) else ""
                    for row in sheet.iter_rows(
                        max_row=2**20, max_col=MOST_COLUMNS, values_only=True
                    )
                ]
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except _SIGNS_OF_DAMAGE as error:
        raise OratureError(f"{path}: not a sound workbook. Save it again as .xlsx.") from error
    return {name: lines for name, lines in sheets.items() if any(lines)}


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    text = " ".join(str(value).split())
    # So that the table's reader does not take its quotation marks for wrapping.
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text
