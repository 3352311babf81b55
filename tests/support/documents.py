"""Small files of the kinds that the panel previews."""

import base64
import io
import json
import struct
import wave
import zipfile
import zlib
from html import escape

import openpyxl

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
_SHEET = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
_SLIDE = (
    f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" '
    f'xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:r="{_RELATIONS}"'
)


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _relations(*targets):
    listed = "".join(
        f'<Relationship Id="r{at}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for at, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def xlsx(sheets, hidden=()):
    """`sheets` maps a name to rows. A cell is a value, or (value, number format)."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for y, row in enumerate(rows, start=1):
            for x, cell in enumerate(row, start=1):
                if isinstance(cell, tuple):
                    sheet.cell(y, x, cell[0]).number_format = cell[1]
                else:
                    sheet.cell(y, x, cell)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def xlsx_of_xml(rows, strings="", settings=""):
    """For what Excel writes and openpyxl does not. Style 1 is a date."""
    sheets = '<sheets><sheet name="Data" r:id="r0"/></sheets>'
    styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
    return zipped(
        {
            "_rels/.rels": _relations(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f"<workbook {_SHEET}>{settings}{sheets}</workbook>",
            "xl/_rels/workbook.xml.rels": _relations(
                ("worksheet", "sheet.xml"), ("sharedStrings", "sst.xml"), ("styles", "styles.xml")
            ),
            "xl/sheet.xml": f"<worksheet {_SHEET}><sheetData>{rows}</sheetData></worksheet>",
            "xl/sst.xml": f"<sst {_SHEET}>{strings}</sst>",
            "xl/styles.xml": f"<styleSheet {_SHEET}>{styles}</styleSheet>",
        }
    )


def docx(*content):
    """Each item is a paragraph, or a list of rows. Paragraphs start as in Markdown: #, - or 1."""
    return docx_of_xml("".join(map(_word_item, content)))


def _word_item(item):
    if isinstance(item, list):
        return _table("w", item, _word_item)
    mark, _, rest = item.lstrip().partition(" ")
    depth = f'<w:ilvl w:val="{(len(item) - len(item.lstrip())) // 2}"/>'
    properties = {
        "#": '<w:pStyle w:val="Titre1"/>',
        "##": '<w:pStyle w:val="Titre2"/>',
        "-": f'<w:numPr>{depth}<w:numId w:val="1"/></w:numPr>',
        "1.": f'<w:numPr>{depth}<w:numId w:val="2"/></w:numPr>',
    }.get(mark, "")
    text = escape(rest if properties else item)
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def _table(prefix, rows, paragraph):
    cells = ("".join(f"<{prefix}:tc>{paragraph(c)}</{prefix}:tc>" for c in row) for row in rows)
    body = "".join(f"<{prefix}:tr>{each}</{prefix}:tr>" for each in cells)
    return f"<{prefix}:tbl>{body}</{prefix}:tbl>"


def docx_of_xml(body, prolog="", method=zipfile.ZIP_DEFLATED):
    styles = "".join(
        f'<w:style w:styleId="Titre{n}"><w:name w:val="heading {n}"/></w:style>' for n in (1, 2)
    )
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{n}">'
        + "".join(f'<w:lvl w:ilvl="{d}"><w:numFmt w:val="{kind}"/></w:lvl>' for d in range(3))
        + f'</w:abstractNum><w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>'
        for n, kind in ((1, "bullet"), (2, "decimal"))
    )
    parts = {
        "_rels/.rels": _relations(("officeDocument", "word/document.xml")),
        "word/document.xml": f"{prolog}<w:document {_WORD}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": _relations(
            ("styles", "styles.xml"), ("numbering", "numbering.xml")
        ),
        "word/styles.xml": f"<w:styles {_WORD}>{styles}</w:styles>",
        "word/numbering.xml": f"<w:numbering {_WORD}>{numbering}</w:numbering>",
    }
    return zipped(parts, method)


def pptx(*slides):
    """Each slide is a dict with any of title, bullets, table and notes."""
    # Stored last to first, as in a deck whose slides were moved.
    names = [f"slide{len(slides) - at}.xml" for at in range(len(slides))]
    order = "".join(f'<p:sldId id="{256 + at}" r:id="r{at}"/>' for at in range(len(slides)))
    parts = {
        "_rels/.rels": _relations(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": (
            f"<p:presentation {_SLIDE}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"
        ),
        "ppt/_rels/presentation.xml.rels": _relations(*[("slide", f"slides/{n}") for n in names]),
    }
    for name, slide in sorted(zip(names, slides, strict=True)):
        shapes = _shape("body", *slide.get("bullets", [])) + _shape("title", slide.get("title", ""))
        shapes += _table("a", slide.get("table", []), _slide_paragraph) + _shape("sldNum", "99")
        parts[f"ppt/slides/{name}"] = f"<p:sld {_SLIDE}>{shapes}</p:sld>"
        if "notes" in slide:
            parts[f"ppt/slides/_rels/{name}.rels"] = _relations(("notesSlide", f"../notes/{name}"))
            said = _shape("body", slide["notes"])
            parts[f"ppt/notes/{name}"] = f"<p:notes {_SLIDE}>{said}</p:notes>"
    return zipped(parts)


def _slide_paragraph(text):
    return f"<a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p>"


def _shape(role, *paragraphs):
    body = "".join(map(_slide_paragraph, paragraphs))
    placeholder = f'<p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>'
    return f"<p:sp>{placeholder}<p:txBody>{body}</p:txBody></p:sp>"


def ipynb(*cells, language="python"):
    """Each cell is Markdown, or (code, *outputs). An output is text, a PNG's bytes or a dict."""
    notebook = {
        "cells": [_cell(cell) for cell in cells],
        "metadata": {"kernelspec": {"language": language}},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return json.dumps(notebook, indent=1).encode()


def _cell(cell):
    if isinstance(cell, str):
        return {"cell_type": "markdown", "source": cell.splitlines(keepends=True)}
    return {"cell_type": "code", "source": cell[0], "outputs": [_output(o) for o in cell[1:]]}


def _output(output):
    if isinstance(output, str):
        return {"output_type": "stream", "name": "stdout", "text": output}
    if isinstance(output, bytes):
        data = {"image/png": base64.encodebytes(output).decode(), "text/plain": "<Figure>"}
        return {"output_type": "display_data", "data": data}
    return output


def png(width=40, height=30, colour=(40, 110, 200)):
    def chunk(kind, data):
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + bytes(colour) * width) * height))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def pdf(text="Hello"):
    drawing = f"BT /F1 24 Tf 40 100 Td ({text}) Tj ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R "
        "/Resources << /Font << /F1 5 0 R >> >> >>",
        f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + index + trailer).encode("latin-1")


def wav(seconds=0.25):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\0\0" * int(8000 * seconds))
    return buffer.getvalue()
