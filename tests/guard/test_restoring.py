"""Damaged placeholders, files that must not get a secret, and restored values that come back."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waystation.conversation.request import Message, Text, ToolCall, ToolResult
from waystation.gates.placeholders import Correction, placeholders_in
from waystation.gates.sieve import Replacement
from waystation.guard.restore.restorer import Restorer

X, VALUE, BLANK = "WSMASK_5c1e07b9d2a4f368", "Winter@9xK2", "YOUR_PASSWORD_HERE"
ISSUED = {X: Replacement("password", "rule", "MASK", VALUE, X)}


def read(tool="Read", shown=f"PW={VALUE}", **arguments):
    call = ToolCall("r", tool, json.dumps(arguments))
    return [Message("assistant", [call]), Message("tool", [ToolResult("r", [Text(shown)])])]


ENV = read(file_path="/app/.env")


def restored(history=ENV, tool="Write", **arguments):
    call = ToolCall("c", tool, json.dumps(arguments))
    return json.loads(Restorer(ISSUED, history).call(call).arguments)


def patched(change, history=ENV):
    call = ToolCall("c", "apply_patch", f"*** Begin Patch\n{change}\n*** End Patch\n", "custom")
    return Restorer(ISSUED, history).call(call).arguments


@pytest.mark.parametrize(
    "copy",
    [
        *(X.lower(), X.upper(), X[:-1], X[:-6], X[1:], X[2:], X[7:], X[:12] + X[13:], X[:12] + "a" + X[12:]),
        *(
            X.replace("0", "O"),
            X.replace("_", "\\_"),
            X.replace("_", "-"),
            X.replace("_", ""),
            f"{X[:9]} {X[9:]}",
        ),
        *(X.replace("MASK", "MAKS"), X.replace("b9", "9b"), X.replace("WS", "WS_")),
    ],
)
def test_a_copy_that_can_only_mean_one_value_is_repaired(copy):
    assert restored(content=f"A={copy}\nB={copy}@db be") == {"content": f"A={VALUE}\nB={VALUE}@db be"}


@pytest.mark.parametrize(
    "text",
    [
        *(
            "grep -rn WSMASK_ .",
            "WSMASK_[0-9a-f]{16}",
            "WSMASK_*",
            "WSMASK_PREFIX",
            "WSMASK_xxxxxxxxxxxxxxxx",
        ),
        *("WSMASK_0123456789abcdef", "rowsMask = 1", "windows_mask_2", "rowsMask_deadbe", "MASK_ffff0000"),
        *("git show 9fceb02d0ae598e9", f"waystation masked allow {X[7:19]}", "the WSMASK_ prefix", "WSMASK"),
    ],
)
def test_what_is_plainly_no_placeholder_passes(text):
    assert restored(content=text) == {"content": text}


@pytest.mark.parametrize(
    "copy",
    [
        "WSMASK_77d0c3e19ab45f26",
        X[:13],
        X[:15] + "...",
        X + "8",
        X[:15] + "00000000",
        X[7:16],
        f"KEY_{X[7:]}",
    ],
)
def test_any_other_copy_gets_a_correction_that_names_the_right_one(copy):
    with pytest.raises(Correction, match=X) as caught:
        restored(content=copy)
    assert VALUE not in str(caught.value)


@pytest.mark.parametrize("invented", ["WSMASK_" + "0" * 32, "WSMASK_TOKEN", "WSMASK_xxxx"])
def test_an_invented_placeholder_does_not_replace_a_setting(invented):
    with pytest.raises(Correction, match=X):
        restored(content=f"DEBUG=0\nDB_PASSWORD={invented}\n")


def test_a_copy_that_could_mean_two_values_is_not_repaired():
    twin = X[:-1] + "0"
    with pytest.raises(Correction):
        Restorer(ISSUED | {twin: ISSUED[X]}).call(ToolCall("c", "Write", json.dumps({"content": X[:-1]})))


@given(
    st.lists(st.sampled_from([X, X.lower(), X[:-1], X[:9], "w", "ws", " ", "a", "_", "\\"])),
    st.integers(1, 30),
)
def test_text_is_repaired_alike_however_it_is_split(pieces, size):
    text, whole, split = "".join(pieces), Restorer(ISSUED), Restorer(ISSUED)
    expected = whole.text(text) + whole.flush()
    assert (
        "".join(split.text(text[n : n + size]) for n in range(0, len(text), size)) + split.flush() == expected
    )
    assert X not in expected and X.lower() not in expected


@given(
    st.lists(
        st.sampled_from(
            [X, X[:-3], *"'\"\\$`(){}<>|&;#\n a", "<<E\n", "\nE\n", "\n+++ a.sh\n", "sh -c ", " > a.md"]
        )
    ),
    st.sampled_from(["command", "content", "chars"]),
)
def test_any_text_is_restored_or_corrected(pieces, key):
    restorer = Restorer({X: ISSUED[X]._replace(value="a$'b c")}, ENV)
    with suppress(Correction):
        call = ToolCall("c", "tool", json.dumps({"path": "run.sh", key: "".join(pieces)}))
        assert X not in json.loads(restorer.call(call).arguments)[key]


@pytest.mark.parametrize("path", [".env.example", "/app/README.md", "docs/setup.rst", "config.sample.yml"])
def test_a_shared_file_gets_a_blank_however_it_is_written(path):
    assert restored(file_path=path, content=f"PW={X}")["content"] == f"PW={BLANK}"
    assert restored(filePath=path, oldString="a", newString=X)["newString"] == BLANK
    assert (
        restored(file_path=path, edits=[{"old_string": "a", "new_string": X}])["edits"][0]["new_string"]
        == BLANK
    )
    patch = patched(f"*** Add File: {path}\n+A={X}\n*** Add File: .env.local\n+B={X}")
    assert f"A={BLANK}" in patch and f"B={VALUE}" in patch
    for command in (
        f'echo "PW={X}" >> {path}',
        f"cat > {path} <<EOF\nPW={X}\nEOF",
        f"printf '%s\\n' {X} | tee -a {path} >/dev/null",
        f"{{ echo a; echo {X}; }} > {path}",
        f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n+{X}\n*** End Patch\nEOF",
    ):
        assert restored(command=command)["command"] == command.replace(X, BLANK)
    for command in (
        f"sed -i s/a/{X}/ {path}",
        f"A={X}; echo $A > {path}",
        f"python -c \"open('{path}', 'w').write('{X}')\"",
    ):
        with pytest.raises(Correction, match="meant to be shared"):
            restored(command=command)


def test_text_that_moves_between_documents_is_neither_blanked_nor_given_the_value():
    guide = read(file_path="docs/guide.md")
    with pytest.raises(Correction, match=r"docs/guide\.md .* such as mv"):
        restored(guide, file_path="docs/login.md", content=f"PW={X}")
    with pytest.raises(Correction, match=r"docs/guide\.md"):  # a sample may be a word that code uses too
        restored([*guide, *read(file_path="app/login.py")], file_path="docs/login.md", content=X)
    with pytest.raises(Correction, match="in a document"):
        restored([*guide, *read(file_path="docs/a.md")], file_path="docs/login.md", content=X)
    assert restored([*guide, *ENV], file_path="docs/login.md", content=X)["content"] == BLANK
    assert restored(guide, command=f"git commit -m {X}")["command"] == f"git commit -m {BLANK}"


@pytest.mark.parametrize(
    "command", ['git commit -m "Use X"', "gh pr create --body \"$(cat <<'EOF'\nX\nEOF\n)\""]
)
def test_a_commit_or_a_pull_request_gets_a_blank(command):
    assert restored(command=command.replace("X", X))["command"] == command.replace("X", BLANK)


@pytest.mark.parametrize(
    "command",
    ["grep X README.md", "curl -u a:X localhost > docs/api.md", "PW=X make > README.md", "echo X > out.txt"],
)
def test_a_command_that_does_not_write_it_to_a_shared_file_gets_the_value(command):
    assert restored(command=command.replace("X", X))["command"] == command.replace("X", VALUE)


def test_the_file_that_a_value_came_from_can_be_edited_and_rewritten():
    assert (
        restored(file_path="README.md", new_string=f"b {X}", old_string=f"a {X}")["new_string"]
        == f"b {VALUE}"
    )
    assert BLANK not in patched(f"*** Update File: README.md\n@@\n-a {X}\n+b {X}")
    for history in (
        read(file_path="/app/README.md"),
        read("exec_command", cmd="cd /app && sed -n 1,80p ./README.md"),
        read("Bash", f"a.py:1:PW\nREADME.md:7:PW={VALUE}", command="grep -rn PW ."),
    ):
        assert restored(history, file_path="/app/README.md", content=X)["content"] == VALUE


def test_reading_both_files_at_once_does_not_make_the_example_its_source():
    history = read("exec_command", cmd="cat .env .env.example")
    assert restored(history, file_path=".env.example", content=X)["content"] == BLANK


def test_source_code_gets_no_secret_from_a_private_file_but_may_be_refactored():
    with pytest.raises(Correction, match="from the environment"):
        restored(file_path="settings.py", content=X)
    assert restored(read(file_path="old.py"), file_path="new.py", content=X)["content"] == VALUE


def test_a_new_shell_script_is_quoted_like_a_command():
    restorer = Restorer({X: ISSUED[X]._replace(value="a$b c")}, ENV)
    call = ToolCall("c", "Write", json.dumps({"file_path": "run.sh", "content": f'PW="{X}"\n'}))
    assert json.loads(restorer.call(call).arguments)["content"] == "PW='a$b c'\n"
    call = ToolCall("c", "Bash", json.dumps({"command": f"cat > run.sh <<'E'\nPW={X}\nE"}))
    assert "\nPW='a$b c'\n" in json.loads(restorer.call(call).arguments)["command"]
    with pytest.raises(Correction, match="Write that script"):
        restorer.call(ToolCall("c", "Bash", json.dumps({"command": f"echo 'export PW={X}' >> ~/.bashrc"})))
    patch = f"*** Begin Patch\n*** Add File: a.txt\n+it's\n*** Add File: run.sh\n+PW={X}\n*** End Patch\n"
    assert "+PW='a$b c'\n" in restorer.call(ToolCall("c", "apply_patch", patch, "custom")).arguments


@pytest.mark.parametrize(
    "value",
    ["Winter$9xK2pq!7", "it's$9xK2pq!7", "hunter22x", "a$b!1x", "A'b$1x!", "a%40b%21c9", 'q"9\\xK2pq$7'],
)
@pytest.mark.parametrize(
    "command",
    ["login --as X now", 'note "$USER had X then"', 'login "DB_PASSWORD=X$A"', 'login --password "$A-X"'],
)
async def test_a_restored_command_comes_back_masked_and_a_copy_of_it_is_right_again(guard, value, command):
    async def turn(*texts):
        masked = await guard.mask({"messages": [{"content": text} for text in texts]}, "p")
        return masked, json.loads(masked.body)["messages"][-1]["content"]

    def run(masked, command):
        call = Restorer(masked.issued).call(ToolCall("c", "Bash", json.dumps({"command": command})))
        masked.passed_on("Bash", call)
        return json.loads(call.arguments)["command"]

    masked, shown = await turn(f"DB_PASSWORD={value}")
    ran = run(masked, command.replace("X", shown.removeprefix("DB_PASSWORD=")))
    masked, shown = await turn(f"DB_PASSWORD={value}", ran)
    assert placeholders_in(shown) and value[-4:] not in shown
    assert run(masked, shown) == ran
