"""Secret-shaped values, made at test time so that none is ever committed."""

import base64
import random
import string

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits


class Maker(random.Random):
    def text(self, length, alphabet=ALNUM):
        return "".join(self.choices(alphabet, k=length))

    def password(self):
        word = self.choice(["Winter", "maple", "Tr0ub4dor", "sunset", "Zhang", "falcon"])
        return f"{word}{self.choice('@#!_')}{self.text(4)}{self.randrange(10, 99)}"

    def github_token(self):
        return "ghp_" + self.text(36)

    def key_lines(self, count=6):
        lines = [base64.b64encode(self.randbytes(48)).decode() for _ in range(count)]
        return [*lines, base64.b64encode(self.randbytes(17)).decode()]

    def private_key(self, lines):
        return "\n".join([mark("BEGIN"), *lines, mark("END")])


def mark(word):
    return f"-----{word} RSA PRIVATE KEY-----"
