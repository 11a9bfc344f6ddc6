from typing import Literal

DialectName = Literal["messages", "responses", "chat"]
