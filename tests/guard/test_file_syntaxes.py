"""A value that is restored into a file is read back exactly by that file's own parser, or is refused."""

import configparser
import csv
import json
import re
import shutil
import sqlite3
import string
import subprocess
from contextlib import closing
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from waystation.conversation.request import Message, Text, ToolCall, ToolResult
from waystation.gates.placeholders import Correction
from waystation.gates.sieve import Replacement
from waystation.guard.restore.restorer import Restorer
from waystation.guard.restore.rules import rules

X = "WSMASK_5c1e07b9d2a4f368"
VALUES = st.text(string.punctuation + " u41n", min_size=1, max_size=8).map("k9{}Lm".format)
EVERY_MARK = f"k9{string.punctuation}\\n${{a}}#{{b}}Lm"


def restorer(value, source="notes.txt", shown="it is §"):
    read = ToolCall("c1", "Read", json.dumps({"file_path": source}))
    result = ToolResult("c1", [Text(shown.replace("§", value))])
    issued = {X: Replacement("password", "rule", "MASK", value, X)}
    return Restorer(issued, [Message("assistant", [read]), Message("user", [result])])


def called(restorer, tool, **arguments):
    text = json.dumps(arguments, ensure_ascii=False).replace("§", X)
    return json.loads(restorer.call(ToolCall("c2", tool, text)).arguments)


def written(value, path, content, *source):
    return called(restorer(value, *source), "Write", file_path=path, content=content)["content"]


def python(text):
    exec(text, names := {})
    return names["pw"]


def sql(text):
    with closing(sqlite3.connect(":memory:")) as database:
        return database.execute(text).fetchone()[0]


def ini(text):
    (parser := configparser.ConfigParser()).read_string(text)
    return parser["a"]["pw"]


def compose(text):
    return string.Template(yaml.safe_load(text)["run"]).substitute().removeprefix("login ")


ALWAYS = [
    ("a.xml", "<pw>§</pw>", lambda text: ElementTree.fromstring(text).text),
    ("web.config", "<add to='a;§'/>", lambda text: ElementTree.fromstring(text).get("to")[2:]),
    ("a.html", '<input value="§"/>', lambda text: ElementTree.fromstring(text).get("value")),
    ("a.py", 'pw = "§"', python),
    ("a.py", "note, pw = \"it's\", '§'  # \"", python),
    ("a.py", 'pw = f"{1}§"[1:]', python),
    ("a.json", '{"db": "Server=a;Password=§"}', lambda text: json.loads(text)["db"][18:]),
    ("a.json", '["§"]', lambda text: json.loads(text)[0]),
    ("a.yaml", "pw: 'a §'", lambda text: yaml.safe_load(text)["pw"][2:]),
    ("a.csv", 'ann,"§"', lambda text: next(csv.reader([text]))[1]),
    ("compose.yaml", 'run: "login §"', compose),
]
OR_REFUSED = [
    ("a.xml", "<pw><![CDATA[§]]></pw>", lambda text: ElementTree.fromstring(text).text),
    ("a.py", 'pw = r"§"', python),
    ("a.py", 'pw = f"""\n§"""[1:]', python),
    ("a.py", "pw = '''§'''", python),
    ("a.py", """pw = '{"a": "§"}'""", lambda text: json.loads(python(text))["a"]),
    ("a.py", """pw = "SELECT '§'" """, lambda text: sql(python(text))),
    ("a.sql", "SELECT '§'", sql),
    ("a.csv", "ann,§", lambda text: next(csv.reader([text]))[1]),
    ("a.yaml", "pw: §", lambda text: yaml.safe_load(text)["pw"]),
    ("a.yaml", "pw: [a, §]", lambda text: yaml.safe_load(text)["pw"][1]),
    ("compose.yaml", "run: login §", compose),
    ("alembic.ini", "[a]\npw = §", ini),
]
SOURCES = [
    ("notes.txt", "it is §", str),
    ("pom.xml", "<password>§</password>", escape),
    ("out.txt", "<password>§</password>", escape),
    ("a.js", "  7\tconst pw = '§'", lambda value: re.sub(r"['\\]", r"\\\g<0>", value)),
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(VALUES, st.sampled_from(SOURCES))
def test_each_parser_gets_the_value(value, source):
    for case in ALWAYS + OR_REFUSED:
        path, content, read = case
        try:
            text = written(source[2](value), path, content, *source[:2])
        except Correction:
            assert case in OR_REFUSED
        else:
            assert read(text) == value, text


@pytest.mark.parametrize(("path", "content", "read"), OR_REFUSED)
def test_a_mild_value_is_never_refused(path, content, read):
    assert read(written("k9-x.Lm", path, content)) == "k9-x.Lm"


@pytest.mark.parametrize(
    ("program", "path", "content"),
    [
        *(("node", "a.js", f"process.stdout.write({q}§{q})") for q in "'\"`"),
        *(("perl", "a.pl", f"print {q}§{q}") for q in "'\""),
        ("bash", "a.sh", 'printf %s "§"'),
    ],
)
def test_each_interpreter_gets_the_value(tmp_path, program, path, content):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    (tmp_path / path).write_text(written(EVERY_MARK, path, content))
    assert subprocess.check_output([program, tmp_path / path], text=True) == EVERY_MARK


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("A.java", 'String pw = "§";', r'String pw = "k\"$\\{m";'),
        ("a.go", "pw := `§`", r'pw := `k"$\{m`'),
        ("a.kt", 'val pw = "§"', r'val pw = "k\"\$\\{m"'),
        ("a.cs", 'var pw = @"§";', r'var pw = @"k""$\{m";'),
        ("a.php", '$pw = "§";', r'$pw = "k\"\$\\{m";'),
        ("a.properties", "pw=§", r'pw=k"$\\{m'),
        ("a.html", '<script>pw = "§"', r'<script>pw = "k\"$\\{m"'),
        ("a.xml", "<url>jdbc:x://a?b=c&amp;pw=§", "<url>jdbc:x://a?b=c&amp;pw=k%22%24%5C%7Bm"),
        ("Makefile", "PW = §", None),
        ("Dockerfile", 'ENV PW="§"', None),
        ("ci.yml", '  run: login "§"', None),
    ],
)
def test_other_files(path, content, expected):
    if expected:
        assert written(r'k"$\{m', path, content) == expected
    else:
        with pytest.raises(Correction, match="special characters"):
            written(r'k"$\{m', path, content)


def test_digits_stay_text_in_yaml():
    with pytest.raises(Correction, match="double quotes"):
        written("0123456", "a.yaml", "pin: §")


@pytest.mark.parametrize(
    "command",
    ['echo "<a pw=\\"§\\"/>" > a.xml', 'printf \'<a id="%s" pw="%s"/>\\n\' 1 § > a.xml'],
)
def test_a_file_that_a_command_prints(tmp_path, command):
    restored = called(restorer('k&"$<m'), "Bash", command=command)["command"]
    subprocess.run(["sh", "-c", restored], cwd=tmp_path, check=True)
    assert ElementTree.parse(tmp_path / "a.xml").getroot().get("pw") == 'k&"$<m'


def test_an_edit_that_changes_the_quotes_changes_the_escapes():
    seen = restorer("k\\'\"m", "a.py", "pw = '§'")
    edit = called(seen, "Edit", file_path="a.py", old_string="pw = '§'", new_string='pw = "§"')
    assert python(edit["old_string"]) == python(edit["new_string"]) == "k'\"m"
    patch = f"*** Begin Patch\n*** Update File: a.py\n@@\n-pw = '{X}'\n+pw = \"{X}\"\n*** End Patch"
    lines = seen.call(ToolCall("c2", "apply_patch", patch, kind="custom")).arguments.splitlines()
    assert python(lines[3][1:]) == python(lines[4][1:]) == "k'\"m"


def test_an_edit_inside_a_string_takes_that_strings_escapes():
    seen = restorer('k"m', "a.json", '// it is §\n{"pw": "changeme"}')
    assert (
        called(seen, "Edit", file_path="a.json", old_string="changeme", new_string="§")["new_string"]
        == 'k\\"m'
    )


def test_a_value_in_a_variable_is_followed_to_where_it_is_used():
    for command in ("PW=§; login $PW", 'export PW=§; sh -c "login ${PW}"'):
        with pytest.raises(Correction):
            called(restorer("k9 *m"), "Bash", command=command)
    assert called(restorer("k9 *m"), "Bash", command='PW=§; B=$PW; login "$PW"')


@pytest.mark.parametrize(("path", "content"), [case[:2] for case in ALWAYS])
async def test_a_new_spelling_is_masked_when_it_comes_back_and_restored_alike(guard, path, content):
    value = "Tr0&ub\\d'7{r}$xQ9z"
    masked = await guard.mask({"input": [f'password = "{value}"']}, "p", conversation="a")
    [placeholder] = masked.issued
    history = [Message("user", [Text(f"it is {value}")])]
    for _ in range(2):
        arguments = json.dumps({"file_path": path, "content": content.replace("§", placeholder)})
        call = Restorer(masked.issued, history).call(ToolCall("c1", "Write", arguments))
        text = json.loads(call.arguments)["content"]
        assert text == written(value, path, content)
        masked.passed_on("Write", call)
        history.append(Message("assistant", [ToolCall("c1", "Write", call.arguments)]))
        masked = await guard.mask({"input": [text]}, "p", conversation="a")
        assert re.sub(r"WSMASK_[0-9a-f]{16}", "§", json.loads(masked.body)["input"][0]) == content
        [placeholder] = masked.issued


def test_a_search_tool_gets_no_value():
    names = rules().searches.match + rules().searches.no_match
    assert [
        n for n in names if called(restorer("k9xLm"), n, query="§")["query"] == X
    ] == rules().searches.match
