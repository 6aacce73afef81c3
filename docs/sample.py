"""Renders docs/sample.jpg, a shop front to try signspot on. Run it as `python docs/sample.py`."""

import sys
from pathlib import Path

from PIL import Image, ImageDraw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from pictures import arc, line, render

wall = Image.new("RGB", (1000, 640), "#e9d8a6")
pen = ImageDraw.Draw(wall)
pen.rounded_rectangle((30, 30, 970, 250), 18, "#b3202c", "#f6c945", 6)
pen.ellipse((60, 280, 400, 620), "#17493b", "white", 6)
pen.polygon([(470, 330), (935, 297), (953, 556), (488, 589)], "#20262e", "#8a5a2b", 10)

words = [
    *line("PHỞ BÒ HÀ NỘI", 500, 112, 96, colour="#ffe14d"),
    *line("25 Nguyễn Huệ, Quận 1", 500, 204, 40, colour="white"),
    *arc("Cà phê sữa đá", 230, 455, 122, 38, colour="white"),
    *line("Coffee", 230, 490, 56, colour="#ffe14d"),
    *line("Bánh mì đặc biệt", 706, 378, 46, 4, "white"),
    *line("45.000đ", 711, 445, 46, 4, "#ffe14d"),
    *line("Open every day", 716, 512, 42, 4, "white"),
]
render(words, background=wall).save(Path(__file__).with_suffix(".jpg"), quality=88)
