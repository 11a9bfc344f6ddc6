from click.testing import CliRunner

from waystation.cli.main import waystation


def test_a_file_that_no_request_can_be_is_refused_unread(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(65 << 20)
    done = CliRunner().invoke(waystation, ["explain", str(tmp_path / "large")])
    assert "over 64 MB" in done.exception.message
