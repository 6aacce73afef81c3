from pathlib import PurePosixPath, PureWindowsPath

import pytest

from sign_files import SIGN
from signspot import export
from signspot.outputs.files import below_common_root


@pytest.mark.parametrize(
    ("kind", "folders", "expected"),
    [
        (PurePosixPath, ["/a/b"], [""]),
        (PurePosixPath, ["/a/b/c", "/a/bc", "/a"], ["b/c", "bc", ""]),
        (PurePosixPath, ["/a/x", "/b/x"], ["a/x", "b/x"]),
        (PureWindowsPath, [r"C:\a\b", r"C:\a\c"], ["b", "c"]),
        (PureWindowsPath, [r"C:\a", r"D:\a", r"\\nas\photos\a"], ["C/a", "D/a", "nas/photos/a"]),
    ],
)
def test_the_folders_that_outputs_repeat(kind, folders, expected):
    below = below_common_root(map(kind, folders))
    assert ["/".join(below[kind(folder)]) for folder in folders] == expected


def test_ppocrlabel_gets_its_own_form_of_a_windows_name(monkeypatch):
    monkeypatch.setattr("signspot.outputs.training_formats.PurePath", PureWindowsPath)
    assert export(SIGN.page(r".\photos\1.jpg"), "paddle").startswith("photos/1.jpg\t")
