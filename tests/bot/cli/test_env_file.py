from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.env_file import save, updated
from bot.errors import SetupError
from bot.settings import env_entries

FILE = Path(".env")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "DISCORD_TOKEN=new\n"),
        ("A=1", "A=1\nDISCORD_TOKEN=new\n"),
        ("\ufeffA=1\r\n", "\ufeffA=1\r\nDISCORD_TOKEN=new\r\n"),
        ("\ufeffDISCORD_TOKEN=\r\nA=1", "\ufeffDISCORD_TOKEN=new\r\nA=1"),
        (
            "# hi\n\nexport discord_token = old # mine\nA=1\n",
            "# hi\n\nexport DISCORD_TOKEN=new # mine\nA=1\n",
        ),
        ('A="1\n2"\nDISCORD_TOKEN: "o\nld"\nB=2\n', 'A="1\n2"\nDISCORD_TOKEN=new\nB=2\n'),
        ("DISCORD_TOKEN=a\nDISCORD_TOKEN=b\n", "DISCORD_TOKEN=new\nDISCORD_TOKEN=new\n"),
        ("# DISCORD_TOKEN=old\n", "# DISCORD_TOKEN=old\nDISCORD_TOKEN=new\n"),
    ],
)
def test_only_the_one_value_changes(before, after):
    assert updated(before, {"DISCORD_TOKEN": "new"}, FILE) == after


@given(st.text("ab #'\"\\=:$", min_size=1), st.text("ab #'\"\\=:$", min_size=1))
def test_what_is_written_is_read_back(first, second):
    text = "A=1\n"
    for value in (first, second):
        text = updated(text, {"SEC_USER_AGENT": value}, FILE)

    assert {entry.key: entry.value for entry in env_entries(text, FILE)} == {
        "A": "1",
        "SEC_USER_AGENT": second,
    }


def test_a_linked_file_stays_linked_and_becomes_private(tmp_path):
    real, link = tmp_path / "real", tmp_path / ".env"
    real.write_text("A=1\n")
    link.symlink_to(real)

    save(link, {"PORT": "80"})

    assert (real.read_text(), real.stat().st_mode & 0o777) == ("A=1\nPORT=80\n", 0o600)
    assert link.is_symlink()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    (tmp_path / ".env").write_text("A=1\n")

    with pytest.raises(SetupError, match="No space"):
        save(tmp_path / ".env", {"PORT": "80"})

    assert [file.read_text() for file in tmp_path.iterdir()] == ["A=1\n"]
