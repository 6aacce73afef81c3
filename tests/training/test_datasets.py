import json
import unicodedata

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from pictures import Text, render
from signspot import BadOptionError
from signspot.cli.main import main
from signspot_training.datasets import Label, Scene, read_scenes, read_words
from signspot_training.datasets.writing import write_scene

QUAD = "10,20,110,20,110,50,10,50"
CORNERS = [[10, 20], [110, 20], [110, 50], [10, 50]]
ARC = [[10 + 20 * k, 20 + abs(k - 3)] for k in range(7)] + [[130 - 20 * k, 50 + abs(k - 3)] for k in range(7)]
ARC_TEXT = ",".join(str(value) for point in ARC for value in point)
PADDLE = [{"transcription": "Phở, bò", "points": CORNERS}, {"transcription": "x", "points": CORNERS, "difficult": True}]
COCO = {
    "images": [{"id": 7, "file_name": "a.jpg"}],
    "annotations": [
        {"image_id": 7, "segmentation": [np.ravel(ARC).tolist()], "attributes": {"transcription": "Phở, bò"}},
        {"image_id": 7, "bbox": [10, 20, 100, 30], "iscrowd": 1},
    ],
}
TOTAL_TEXT = """x: [[10 110
 110 10]], y: [[20 20 50 50]], ornt: [u'h'], transcriptions: [u"Phở's, bò"]
x: [[5]], y: [[9]], ornt: [u'#'], transcriptions: [u'#']
"""
CTW_XML = f"""<Annotations><image file="0001.jpg">
<box><label>Phở &amp; bò</label><segs>{ARC_TEXT}</segs></box>
</image></Annotations>"""
OFFSETS = "10,20,130,53," + ",".join(str(value) for point in np.subtract(ARC, (10, 20)) for value in point)

# The photo's name, the label file's name and contents, and the labels as (points, text or None where ignored).
LAYOUTS = {
    "icdar": (
        "img_1.jpg",
        "gt_img_1.txt",
        f"{QUAD},1,2,3 Phở\n{QUAD},###\n" + f"{QUAD},a\n" * 8,
        [(CORNERS, "1,2,3 Phở"), (CORNERS, None)] + [(CORNERS, "a")] * 8,
    ),
    "vintext": (
        "im0007.jpg",
        "gt_7.txt",
        f"{QUAD},Phở,\n{QUAD},1,250,000đ\n",
        [(CORNERS, "Phở,"), (CORNERS, "1,250,000đ")],
    ),
    "polygons": (
        "a.jpg",
        "a.txt",
        f"{ARC_TEXT},2024\n{QUAD},Phở,bò\n{QUAD},\n",
        [(ARC, "2024"), (CORNERS, "Phở,bò"), (CORNERS, "")],
    ),
    "total-text": ("img11.jpg", "poly_gt_img11.txt", TOTAL_TEXT, [(CORNERS, "Phở's, bò"), ([[5, 9]], None)]),
    "ctw train": ("0001.jpg", "0001.xml", CTW_XML, [(ARC, "Phở & bò")]),
    "ctw test": (
        "1001.jpg",
        "0001001.txt",
        f"{ARC_TEXT},####12,5 Phở\n{ARC_TEXT},#######\n",
        [(ARC, "12,5 Phở"), (ARC, None)],
    ),
    "ctw offsets": ("1001.jpg", "1001.txt", OFFSETS, [(ARC, "")]),
    "td500": (
        "IMG_1.JPG",
        "IMG_1.gt",
        "0 0 45 -15 30 100 1.5707963\n1 1 10 20 100 30 0\n",
        [(np.roll(CORNERS, -1, 0), ""), (CORNERS, None)],
    ),
    "paddle": (
        "a.jpg",
        "Label.txt",
        "C:\\work\\a.jpg\t" + json.dumps(PADDLE, ensure_ascii=False) + "\n",
        [(CORNERS, "Phở, bò"), (CORNERS, None)],
    ),
    "coco": ("a.jpg", "coco.json", json.dumps(COCO, ensure_ascii=False, indent=1), [(ARC, "Phở, bò"), (CORNERS, None)]),
}


def lay_out(folder, image, name, contents):
    """Returns the arguments of `read_scenes`."""
    render([], size=(160, 80)).save(folder / "photos" / image)
    (folder / "labels").mkdir(exist_ok=True)
    (folder / "labels" / name).write_bytes(contents.encode())
    return folder / "photos", folder / "labels" / name if name in ("Label.txt", "coco.json") else folder / "labels"


def assert_labels(scenes, expected):
    (scene,) = scenes
    assert [None if label.ignored else label.text for label in scene.words] == [text for _, text in expected]
    for label, (points, _) in zip(scene.words, expected, strict=True):
        np.testing.assert_allclose(label.points, points, atol=0.01)


@pytest.mark.parametrize("suffix", [".png", ".avif"])
def test_a_training_picture_is_decoded_as_the_reader_decodes_it(tmp_path, suffix):
    """Black ink on a transparent ground, which is all black once its alpha is dropped."""
    ink = Image.new("RGBA", (64, 32))
    ink.paste("black", (0, 0, 32, 32))
    ink.save(tmp_path / f"a{suffix}")
    (tmp_path / "a.txt").write_text("")
    (scene,) = read_scenes(tmp_path)
    np.testing.assert_allclose(scene.pixels()[16, [8, 56]], [[0] * 3, [255] * 3], atol=3)


def as_windows_saves(text):
    return "\ufeff" + unicodedata.normalize("NFD", f"\n{text}\n\n").replace("\n", "\r\n")


@pytest.mark.parametrize("saved", [str, as_windows_saves])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_owners_layout_converts_without_loss(tmp_path, layout, saved):
    image, name, contents, expected = LAYOUTS[layout]
    photos, labels = lay_out(tmp_path, image, name, saved(contents))
    assert_labels(read_scenes(photos, labels), expected)
    out, words = tmp_path / "out", tmp_path / "words"
    assert main(["dataset", str(photos), "--labels", str(labels), "--out", str(out), "--words", str(words)]) == 0
    assert_labels(read_scenes(out), expected)
    if texts := [text for _, text in expected if text]:
        assert [word.text for word in read_words(words)] == texts


@pytest.mark.parametrize(
    ("name", "table", "vectors"), [("poly_gt_img11", "polygt", "row"), ("gt_img11", "gt", "column")]
)
def test_total_texts_matlab_files_are_read_and_a_bad_one_is_named(tmp_path, name, table, vectors):
    photos, labels = lay_out(tmp_path, "img11.jpg", f"{name}.mat", "not MATLAB")
    with pytest.raises(BadOptionError, match=f"{name}.mat: not a MATLAB file"):
        read_scenes(photos, labels)
    xs, ys = np.int16(ARC).T
    rows = np.array([["x:", xs, "y:", ys, text, "c"] for text in ("Phở, bò", "#", "")], object)
    savemat(labels / f"{name}.mat", {table: rows}, oned_as=vectors)
    assert_labels(read_scenes(photos, labels), [(ARC, "Phở, bò"), (ARC, None), (ARC, None)])
    rows[1, 3] = ys[:-1]
    savemat(labels / f"{name}.mat", {table: rows}, oned_as=vectors)
    with pytest.raises(BadOptionError, match=f"{name}.mat, row 2"):
        read_scenes(photos, labels)


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("gt_a.txt", f"{QUAD},ok\n\n10,20,110,20,110,50,oops\n", r"gt_a.txt, line 3: expected x1,y1"),
        ("a.txt", f"{QUAD},ok\n10,20,nan,20,110,50,10,50,x\n", r"a.txt, line 2: "),
        ("a.txt", f"{QUAD},ok\n10,20,110,50,box\n", r"a.txt, line 2: a word needs at least three points"),
        (
            "a.txt",
            TOTAL_TEXT + "x: [[1 2 3]], y: [[1 2]], ornt: [u'h'], transcriptions: [u'a']",
            r"a.txt, line 4: expected x:",
        ),
        ("a.gt", "0 0 1 2 3\n", r"a.gt, line 1: expected: index"),
        ("a.xml", "<image>\n<box>", r"a.xml: .*line 2"),
        ("Label.txt", 'a.jpg\t[{"points": [[1, 2]]}]', r"Label.txt, line 1: expected a region"),
        ("Label.txt", "b.jpg\t[]", r"Label.txt, line 1: no image b.jpg"),
        ("coco.json", json.dumps(COCO | {"annotations": [{"image_id": 7, "rec": [1]}]}), r"annotation 1: .*accents"),
        ("Label.txt", "a.jpg#page=2\t[]", r"line 1: it labels page 2"),
        ("b.txt", "", r"a.jpg has no label files"),
    ],
)
def test_a_bad_label_is_named(tmp_path, name, contents, message):
    with pytest.raises(BadOptionError, match=message):
        read_scenes(*lay_out(tmp_path, "a.jpg", name, contents))


def test_labels_without_a_photo_are_reported(tmp_path, caplog):
    lay_out(tmp_path, "im0001.jpg", "gt_1.txt", "")
    assert len(read_scenes(*lay_out(tmp_path, "im0001.jpg", "gt_2.txt", f"{QUAD},lost"))) == 1
    assert "1 label files" in caplog.text
    assert "gt_2.txt" in caplog.text


def test_a_turned_phone_photo_keeps_its_paddle_labels(tmp_path, reader):
    picture = render([Text("PHỞ", 100, 60)], size=(320, 200))
    exif = Image.Exif()
    exif[274] = 6
    picture.image.rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    regions = [{"transcription": "PHỞ", "points": np.array(picture.words[0].polygon).tolist()}]
    (tmp_path / "Label.txt").write_text(f"a.jpg\t{json.dumps(regions)}\n")
    assert main(["dataset", str(tmp_path), "--out", str(tmp_path / "out")]) == 0
    assert (
        main(["dataset", str(tmp_path / "out"), "--out", str(tmp_path / "again"), "--words", str(tmp_path / "w")]) == 0
    )
    crop = np.pad(Image.open(read_words(tmp_path / "w")[0].image), ((40, 40), (40, 40), (0, 0)), constant_values=255)
    assert reader.read(crop).text == "PHỞ"


def test_converting_never_overwrites(photos, capsys):
    assert main(["dataset", str(photos), "--out", str(photos)]) == 2
    assert "is not empty" in capsys.readouterr().err


def test_any_labels_that_are_written_read_back_the_same(tmp_path):
    rng, photo = np.random.default_rng(0), render([], size=(8, 8)).save(tmp_path / "a.png")
    texts = ["", "Phở", "0", "0.5", "500", "500đ", "1,250,000", "12,5", "so,", '"Lotus"', '"a,b"', "#1", "-5", "1e5"]
    for _ in range(300):
        outlines = [rng.integers(0, 400, (count, 2)) for count in rng.choice([3, 4, 4, 5, 6, 7], rng.integers(1, 4))]
        expected = [(points, str(rng.choice(texts))) for points in outlines]
        write_scene(Scene(photo, [Label(*label) for label in expected]), "a", tmp_path / "out")
        assert_labels(read_scenes(tmp_path / "out"), expected)


def test_a_set_may_have_upright_boxes(tmp_path):
    scenes = read_scenes(*lay_out(tmp_path, "a.jpg", "gt_a.txt", '10, 20, 110, 50, "Phở"\n10, 20, 110, 50, "25"'))
    assert_labels(scenes, [(CORNERS, "Phở"), (CORNERS, "25")])
