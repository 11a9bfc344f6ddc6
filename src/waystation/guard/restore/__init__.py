"""Puts masked values back into a reply.

`restorer` takes one reply's text and tool calls, and repairs damaged placeholders. Each string of a call
is an `argument`. `destinations` keeps a secret out of shared files, unless `origins` shows that it came
from there. `quoting` writes it so that a shell gets exactly it, using the structure that `shell` reads.
`escapes` does the same for a URL or a file, going by `syntaxes` and by the `sightings` of the value in the
conversation. `rules` holds their lists of files and programs.

Where no safe way exists, a `Correction` is raised, and `router/restoring.py` sends it to the model.
"""
