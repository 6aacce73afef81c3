"""The invisible font. It draws no letter, so it lacks none: a table in the PDF says which one each code means."""

from __future__ import annotations

from pikepdf import Dictionary, Name, Pdf

from signspot.outputs.fonts import INVISIBLE_PATH

NAME = "SignspotInvisible"
EM, WIDTH, ASCENT, DESCENT = 1000, 500, 800, 200
CODES_A_SECTION = 100  # the most that a CMap allows

TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end
"""


class InvisibleFont:
    """Gives each letter a code when it is first used. Call `complete` before the PDF is saved."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._codes: dict[str, int] = {}
        self.name = Name.random(prefix="Ocr")  # unlike that of any font in a PDF that was given
        self.object = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=Name(f"/{NAME}")))

    def encode(self, text: str) -> bytes:
        return b"".join(self._codes.setdefault(letter, len(self._codes) + 1).to_bytes(2) for letter in text)

    def complete(self) -> None:
        program = INVISIBLE_PATH.read_bytes()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=self.object.BaseFont,
            Flags=5,  # fixed pitch, and not the standard Latin set
            FontBBox=[0, -DESCENT, WIDTH, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=-DESCENT,
            CapHeight=ASCENT,
            StemV=0,
            FontFile2=self._pdf.make_stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=self.object.BaseFont,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=self._pdf.make_indirect(descriptor),
            DW=WIDTH,
            CIDToGIDMap=self._pdf.make_stream(b"\0\1" * (len(self._codes) + 1)),
        )
        self.object.Encoding = Name("/Identity-H")
        self.object.DescendantFonts = [self._pdf.make_indirect(glyphs)]
        self.object.ToUnicode = self._pdf.make_stream(self._meanings().encode())

    def _meanings(self) -> str:
        pairs = [f"<{code:04x}> <{letter.encode('utf-16-be').hex()}>" for letter, code in self._codes.items()]
        sections = (pairs[start : start + CODES_A_SECTION] for start in range(0, len(pairs), CODES_A_SECTION))
        return TO_UNICODE.format(
            "\n".join("\n".join([f"{len(section)} beginbfchar", *section, "endbfchar"]) for section in sections)
        )
