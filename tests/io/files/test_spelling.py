"""URLs as people type them, the secrets in them, and the paths of Windows."""

import ntpath
import posixpath

import pyarrow as pa
import pytest

import sentrank
from sentrank import InputError
from sentrank.io.corpus import Locations
from sentrank.io.files.paths import below, split_pattern
from sentrank.io.files.sources import Source
from sentrank.io.files.urls import display_name, is_url, resolve_url
from sentrank.io.tables.partitions import partition_values
from tests.io.loading import clean, load, saved

TABLE = pa.table({"id": ["a"], "text": ["One."]})
SECRETS = [
    "hush/hush",
    "hush@hush",
    "12/hush+=",
    "hush?hush#",
    "a@hush/hush",
    "hush hüsh%",
    "/hush",
]


def ids(location):
    return [row["id"] for row in clean(Locations([str(location)]))]


@pytest.mark.parametrize("name", ["a b", "größe", "[ab]", "50%", "c#", "me@example.com", "a+b"])
def test_any_name_is_written_and_read_through_a_url(store, tmp_path, name):
    (tmp_path / name).mkdir()
    for url in (store.url, lambda path: f"{tmp_path.as_uri()}/{path}"):
        sentrank.write(TABLE, url(f"{name}/{name}.csv"))
        assert ids(url(f"{name}/{name}.csv")) == ids(url(name)) == ids(url(f"{name}/*")) == ["a"]
    assert store.filesystem.get_file_info(f"{store.bucket}/{name}/{name}.csv").is_file
    assert ids(tmp_path / name / "*.csv") == ["a"]


def test_brackets_are_a_pattern_unless_a_file_has_them_and_escapes_still_work(store):
    for name in ["a", "b", "c d"]:
        store.put(f"{name}.txt", "One.")
    assert ids(store.url("[ab].txt")) == ["a", "b"] and len(ids(store.url("c%20d.txt"))) == 1
    store.put("[ab].txt", "One.")
    assert ids(store.url("[ab].txt")) == ["[ab]"]


@pytest.mark.parametrize("secret", [each for each in SECRETS if each != "a@hush/hush"])
def test_a_secret_needs_no_escapes(store, secret):
    filesystem, path = resolve_url(store.url("x", secret))
    assert (filesystem.__reduce__()[1][0]["secret_key"], path) == (secret, f"{store.bucket}/x")


@pytest.mark.parametrize("secret", SECRETS)
def test_no_message_shows_a_secret(store, secret):
    url = store.url("x.csv", secret)
    wrong = [
        url,
        url + "&token=hush",
        url.replace("s3:", "s9:"),
        url.replace("//", "/"),
        url + "\0",
    ]
    for status in (None, "403 Forbidden", "503 Service Unavailable"):
        if status:
            store.faults.clear()
            store.fail(status=status)
        for location in wrong:
            with pytest.raises(InputError, match=rf"{store.bucket}/x\.csv") as caught:
                load(Locations([location]))
            assert "hush" not in str(caught.value)


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("s3://KEY:a/secret@bucket/x", "s3://bucket/x"),
        ("s3://KEY:a@b/c@bucket/x", "s3://…@bucket/x"),
        ("s3://bucket/me@example.com/x?token=a@b", "s3://bucket/me@example.com/x"),
        ("hdfs://host:8020/me@example.com/x", "hdfs://host:8020/me@example.com/x"),
        ("abfs://:pass/word@account/box", "abfs://account/box"),
        ("file:///C:/me@example.com", "file:///C:/me@example.com"),
        ("notes:/why?.txt", "notes:/why?.txt"),
    ],
)
def test_what_a_message_shows_of_a_location(location, shown):
    assert display_name(location) == shown


@pytest.mark.parametrize(
    ("pattern", "folder", "steps"),
    [
        (r"C:\data\year=*\*.csv", "C:\\data\\", ["year=*", "*.csv"]),
        (r"C:\data/**\a.csv", "C:\\data/", ["**", "a.csv"]),
        (r"C:\old [1]\*.txt", "C:\\old [1]\\", ["*.txt"]),
        (r"C:*.txt", "C:", ["*.txt"]),
        (r"\\host\share\*.txt", "\\\\host\\share\\", ["*.txt"]),
        (r"\\?\C:\data\a.txt", r"\\?\C:\data\a.txt", []),
    ],
)
def test_windows_patterns(pattern, folder, steps):
    assert not is_url(pattern) and display_name(pattern) == pattern
    assert split_pattern(pattern, r"C:\old [1]".__eq__, ntpath) == (folder, steps)


@pytest.mark.parametrize("folder", [r"C:\id=7\data", "C:\\id=7\\data\\"])
def test_windows_folders_give_columns(folder):
    path = r"C:\id=7\data\year=1999\a.csv"
    source = Source(path, path, 1, within=below(path, folder, ntpath))
    assert partition_values(source) == {"year": pa.scalar(1999)}


def test_a_backslash_is_a_letter_elsewhere():
    assert below("data/a\\b.txt", "data", posixpath) == "a\\b.txt"


def test_patterns_match_as_in_a_shell(tmp_path, monkeypatch):
    for name in ["a.txt", ".b.txt", "x/c.txt", "x/y/d.txt", ".z/e.txt"]:
        saved(tmp_path / name, "One.")
    (tmp_path / "x" / "y" / "loop").symlink_to(tmp_path / "x")
    monkeypatch.chdir(tmp_path)
    assert ids("**/*.txt") == ids("**") == ids(".") == ["a", "c", "d"]
    assert (ids("*.txt"), ids(".*.txt"), ids("*/"), ids("?/c.txt")) == (
        ["a"],
        [".b"],
        ["c", "d"],
        ["c"],
    )
