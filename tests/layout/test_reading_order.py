"""Each kind of document, as a scan and as photographs."""

import pytest

from layout.typesetting import VIEWS, blocks_of, laid_out, put, stack, table
from signspot.layout.amounts import is_amount

PROSE = [
    "The ferry leaves the north quay at",
    "seven and calls at both islands on",
    "its way out. Tickets are sold on",
    "board, and bicycles travel free of",
    "charge if there is room for them",
    "on the lower deck.",
]
MORE_PROSE = [
    "Trong mùa mưa, phà chỉ chạy khi",
    "gió nhẹ và mặt sông yên. Hành",
    "khách nên đến sớm mười phút để",
    "gửi xe, mua vé và nhận áo phao",
    "trước khi xuống bến, nhất là vào",
    "những ngày cuối tuần.",
]
DISHES = [
    "Bún riêu cua\t40.000đ",
    "Cháo lòng\t35.000đ",
    "Bánh xèo tôm thịt\t120.000đ",
    "Chè\t9.000đ",
    "Xôi gà xé\t30.000đ",
]
DRINKS = ["Nước mía\t12.000đ", "Sinh tố mãng cầu\t28.000đ", "Trà tắc\t10.000đ", "Sữa bắp nóng\t15.000đ"]
INVOICE = [
    "STT\tTên hàng\tSL\tĐVT\tThành tiền",
    "1\tBóng đèn tròn loại nhỏ\t12\tCái\t96.000",
    "2\tDây điện đôi\t30\tMét\t255.000",
    "3\tBăng keo cách điện\t4\tCuộn\t28.000",
    "4\tỔ cắm ba chấu\t2\tCái\t110.000",
]
DESCRIBED = [row for dish in DISHES for row in (dish, "ăn kèm rau sống và chanh\t")]
STOCK = ["Hinges\t140\tNorth store\t12", "Door handles\t35\tWorkshop\t8", "Padlocks\t61\tSouth store\t20"]
STAFF = [
    "Họ và tên\tNơi làm việc",
    "Lê Thị Mơ\tPhòng kế toán",
    "Trần Văn Bưởi\tKho hàng số hai",
    "Đỗ Minh Cam\tTổ bảo vệ",
    "Võ Ngọc Lựu\tPhòng hành chính",
]
FORM = ["Họ và tên: Lê Thị Mơ\tNgày sinh: 01/02/1990", "Nơi ở: xã Tân Lập\tNghề nghiệp: thợ may"]
TIMETABLE = [
    "Day\tMorning\tEvening",
    "Monday\tYoga\tChess club",
    "Tuesday\tLife drawing\tChoir",
    "Friday\tSwimming\tFilm",
]
CONTENTS = ["Before you start\t1", "Fitting the blade\t6", "Care\t14", "If something goes wrong\t102"]
CHAT = ["Mai đi không?", "Đi chứ", "Mấy giờ vậy", "7 giờ nha", "Ok bạn"]
JUSTIFIED = [
    "Visitors must register at",
    "reception and wear a badge",
    "throughout their stay in",
    "any of the buildings here",
    "today.",
]
TITLE = "NOTES FOR PASSENGERS ON THE RIVER FERRY"


def numbered(rows, first):
    return [f"{number}\t{row}" for number, row in enumerate(rows, first)]


# The words of each sheet, and its blocks.
SHEETS = {
    "two columns with level rows": (stack(PROSE, 30, 100) + stack(MORE_PROSE, 520, 100), [PROSE, MORE_PROSE]),
    "two columns out of step": (stack(PROSE, 30, 100) + stack(MORE_PROSE, 520, 117), [PROSE, MORE_PROSE]),
    "a narrow gutter": (
        stack(PROSE[:5] * 2, 30, 100, width=405) + stack(MORE_PROSE[:5] * 2, 455, 100, width=400),
        [PROSE[:5] * 2, MORE_PROSE[:5] * 2],
    ),
    "three columns": (
        [
            word
            for n, lines in enumerate([PROSE, MORE_PROSE, PROSE])
            for word in stack(lines, 10 + 330 * n, 99, 22, size=16)
        ],
        [PROSE, MORE_PROSE, PROSE],
    ),
    "columns under headings": (
        put(TITLE, 500, 40, 32, 0.5)
        + stack(PROSE, 30, 100)
        + stack(MORE_PROSE, 520, 100)
        + put(TITLE, 500, 380, 32, 0.5)
        + stack(MORE_PROSE, 30, 440)
        + stack(PROSE, 520, 440),
        [[TITLE], PROSE, MORE_PROSE, [TITLE], MORE_PROSE, PROSE],
    ),
    "paragraphs that end level": (
        stack([*PROSE, "", *PROSE], 30, 100) + stack([*MORE_PROSE, "", *MORE_PROSE], 520, 100),
        [PROSE, PROSE, MORE_PROSE, MORE_PROSE],
    ),
    "a running head and a page number": (
        put("Ferry notes", 950, 20, align=1) + stack(PROSE, 30, 150) + stack(MORE_PROSE, 520, 150) + put("7", 30, 480),
        [["Ferry notes"], PROSE, MORE_PROSE, ["7"]],
    ),
    "indented paragraphs": (
        stack(PROSE, 30, 100) + put(MORE_PROSE[0], 75, 304) + stack(MORE_PROSE[1:], 30, 338),
        [PROSE, MORE_PROSE],
    ),
    "justified lines": (stack(JUSTIFIED, 30, 100, width=390), [JUSTIFIED]),
    "a menu": (put("THỰC ĐƠN", 500, 50, 40, 0.5) + table(DISHES, [60, (940, 1)], 130), [["THỰC ĐƠN"], DISHES]),
    "a long, close menu": (table(DISHES * 5, [60, (940, 1)], 60, 32), [DISHES * 5]),
    "a menu of two lists": (table(DISHES, [20, (450, 1)], 100) + table(DRINKS, [520, (960, 1)], 100), [DISHES, DRINKS]),
    "two numbered lists": (
        table(numbered(DISHES, 1), [10, 60, (440, 1)], 100) + table(numbered(DRINKS, 6), [530, 580, (980, 1)], 100),
        [numbered(DISHES, 1), numbered(DRINKS, 6)],
    ),
    "a menu beside prose": (stack(PROSE, 20, 100) + table(DISHES, [520, (960, 1)], 100), [PROSE, DISHES]),
    "an invoice": (table(INVOICE, [20, 110, (520, 1), 600, (950, 1)], 100), [INVOICE]),
    "a table with two columns of numbers": (table(STOCK, [20, 300, 480, 800], 100), [STOCK]),
    "two lists with descriptions": (
        table(DESCRIBED, [20, (470, 1)], 100, 36) + table(DESCRIBED, [520, (980, 1)], 100, 36),
        [[row.strip() for row in DESCRIBED[:-1]], [DESCRIBED[-1].strip()]] * 2,
    ),
    "a table of words": (table(STAFF, [100, 450], 100), [STAFF]),
    "a table of centred words": (table(TIMETABLE, [(150, 0.5), (450, 0.5), (750, 0.5)], 100), [TIMETABLE]),
    "a form": (table(FORM, [40, 520], 100), [FORM]),
    "a contents page": (table(CONTENTS, [60, (900, 1)], 100), [CONTENTS]),
    "a table between paragraphs": (
        stack(PROSE, 30, 50) + table(CONTENTS, [30, (460, 1)], 280) + stack(MORE_PROSE, 30, 480),
        [PROSE, CONTENTS, MORE_PROSE],
    ),
    "a chat": (
        [word for n, text in enumerate(CHAT) for word in put(text, 50 + 550 * (n % 2), 60 + 70 * n, align=n % 2)],
        [[text] for text in CHAT],
    ),
    "a letterhead": (
        stack(["SỞ GIAO THÔNG", "BAN QUẢN LÝ BẾN PHÀ"], 200, 50, align=0.5)
        + stack(["CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM", "Độc lập - Tự do - Hạnh phúc"], 690, 50, align=0.5),
        [
            ["SỞ GIAO THÔNG", "BAN QUẢN LÝ BẾN PHÀ"],
            ["CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM", "Độc lập - Tự do - Hạnh phúc"],
        ],
    ),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", SHEETS)
def test_blocks_rows_and_cells(name, view):
    texts, blocks = SHEETS[name]
    for seed in range(3):
        assert blocks_of(laid_out(texts, view, seed)) == blocks


@pytest.mark.parametrize(
    "text", ["7", "45.000đ", "RM 6.50", "$5", ": 80.000đ/dĩa", "35k/45k", "2 kg", "01/02/1990", "8%"]
)
def test_amounts(text):
    assert is_amount(text)


@pytest.mark.parametrize(
    "text", ["", "Phở", "1. Phở", "12 Lê Lợi", "ĐT: 0903 111 222", "Quận 1", "0903 111 222", "1" * 50_000 + " a b"]
)
def test_other_texts(text):
    assert not is_amount(text)
