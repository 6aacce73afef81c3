"""Renders shop signs, and counts the telephone numbers and addresses that are read exactly.

python benchmarks/signs.py FONT_FOLDER [--backgrounds FOLDER] [--count 200] [--seed 0]
"""

from __future__ import annotations

import argparse
import io
import re
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from signspot import Page, Reader

TRADES = "PHỞ BÒ,NHÀ THUỐC,CƠM TẤM,TIỆM VÀNG,SỬA XE,Cà Phê,TẠP HÓA,Bún Chả,NHA KHOA,Điện Máy,KHÁCH SẠN,Giặt Ủi"
NAMES = "MINH ANH,Hồng Phúc,KIM NGÂN,Tân Tiến,BẢO LỘC,Thuỷ Tiên,ĐỨC THỊNH,Quỳnh Như,SỐ 9,A & B,Út Nhỏ"
STREETS = "Lê Lợi,Nguyễn Trãi,Trần Hưng Đạo,Điện Biên Phủ,Võ Thị Sáu,3 Tháng 2,Phạm Ngũ Lão,Huỳnh Tấn Phát,Lý Tự Trọng"
PLACES = (
    "P.{0} - Q.{1};P. {0}, Q. {1};Quận {1}, TP.HCM;Phường {0}, Gò Vấp;Hải Châu - Đà Nẵng;Đống Đa, Hà Nội;KP{0}, Thủ Đức"
)
NUMBERS = (
    "0### ### ###;0###.###.###;0#########;(0##) #### ####;+84 ### ### ###;0### ### ### - 0### ### ###;0###-###-###"
)
COLOURS = [("#c01818", "white"), ("#c01818", "yellow"), ("#0a3d9e", "white"), ("#ffd92e", "#b00000")]
COLOURS += [("white", "#123a8c"), ("#0b6b32", "white"), ("#202020", "#ffcf40"), ("#f4ecd8", "#402010")]
SIZE = 1024, 768


class Sign(NamedTuple):
    jpeg: bytes
    lines: list[str]
    address: str
    telephone: str


def render(rng: Random, fonts: list[Path], backgrounds: list[Path]) -> Sign:
    house = rng.choice(["{0}", "{0}", "{0}A", "{0}/{1}", "{0} - {1}", "Số {0}"]).format(*rng.sample(range(1, 400), 2))
    place = rng.choice(PLACES.split(";")).format(*rng.sample(range(1, 13), 2))
    address = f"{house} {rng.choice(STREETS.split(','))}{rng.choice([',', ' -'])} {place}"
    address = address.upper() if rng.random() < 0.3 else address
    telephone = re.sub("#", lambda _: str(rng.randrange(10)), rng.choice(NUMBERS.split(";")))
    lines = [rng.choice(TRADES.split(",")), rng.choice(NAMES.split(","))]
    lines += [rng.choice(["", "ĐC: ", "Địa chỉ: "]) + address, rng.choice(["ĐT: ", "Tel: ", "Hotline: "]) + telephone]

    ground, ink = rng.choice(COLOURS)
    board, faces = Image.new("RGB", (1600, 720), ground), rng.choices(fonts, k=2)
    for row, (text, size, middle) in enumerate(zip(lines, (120, 190, 72, 78), (110, 300, 500, 620), strict=True)):
        font = ImageFont.truetype(faces[row // 2], size)
        font = font.font_variant(size=min(size, int(size * 1480 / font.getlength(text))))
        ImageDraw.Draw(board).text((800, middle), text, ink, font, "mm")

    scene = Image.open(rng.choice(backgrounds)) if backgrounds else Image.new("RGB", SIZE, "grey")
    photo = np.array(scene.convert("RGB").resize(SIZE))
    width = rng.uniform(560, 900)
    flat = np.asarray(board.resize((round(width), round(width * 0.45)), Image.Resampling.LANCZOS))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * np.array(flat.shape[1::-1], np.float32)
    moved = corners + (SIZE - corners[2]) / 2 + [[rng.uniform(-40, 40) for _ in "xy"] for _ in corners]
    view = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    cv2.warpPerspective(flat, view, SIZE, photo, borderMode=cv2.BORDER_TRANSPARENT)
    file = io.BytesIO()
    Image.fromarray(cv2.GaussianBlur(photo, (5, 5), rng.uniform(0.3, 0.8))).save(
        file, "JPEG", quality=rng.randint(60, 90)
    )
    return Sign(file.getvalue(), lines, address, telephone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, help="fonts with every Vietnamese letter, which training did not see")
    parser.add_argument("--backgrounds", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--weights")
    args = parser.parse_args()
    rng, fonts = Random(args.seed), sorted(args.fonts.rglob("*.[ot]tf"))
    backgrounds = sorted(args.backgrounds.glob("*.jpg")) if args.backgrounds else []
    signs = [render(rng, fonts, backgrounds) for _ in range(args.count)]
    pages = Reader(weights=args.weights).read_all(sign.jpeg for sign in signs)
    texts = [f" {' '.join(page.text.split())} " if isinstance(page, Page) else "" for page in pages]
    for part in ("telephone", "address"):
        right = sum(f" {getattr(sign, part)} " in text for sign, text in zip(signs, texts, strict=True))
        print(f"{part}: {100 * right / len(signs):.1f}% exactly right")


if __name__ == "__main__":
    main()
