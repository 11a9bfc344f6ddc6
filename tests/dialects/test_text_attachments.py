"""No text file goes on as a file, which the gates would not read."""

import base64

import pytest

from waystation.conversation.failure import Failure
from waystation.conversation.request import Media, Text
from waystation.dialects.attachments import document

TEXT = "# 数据库\nDB_PASSWORD=Winter@9xK2\n"


def attached(data, kind="text/plain"):
    return document(f"data:{kind};base64,{base64.b64encode(data).decode()}", "", {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_needs_no_name(encoding):
    assert attached(TEXT.encode(encoding)) == Text(TEXT)


def test_another_encoding_is_read_if_it_is_named_and_else_refused():
    assert attached(TEXT.encode("gbk"), "text/plain;charset=GBK") == Text(TEXT)
    for kind in ("text/plain", "application/octet-stream", "text/plain;charset=none"):
        with pytest.raises(Failure, match="not in UTF-8"):
            attached(TEXT.encode("gbk"), kind)


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\0\0\0\xff", b"%PDF-1.7\n%\xe2\xe3"])
def test_a_binary_file_stays_a_file(data):
    assert type(attached(data, "application/octet-stream")) is Media
