"""Gets each message to its peer once and in order, whatever its type.

    outbound → outbox → sender ═ link ═ receiver → inbound → a handler, or the inbox
                  ↑ receipts ← acknowledgements ┘

`outbound` and `inbound` apply the same `rules` and `screening`, which finds a payload's `code` and gates
it as such. What the gates stop waits in the `quarantine` for a person. `kinds` is how delivery calls the
handlers above it. `network` keeps one link to each peer, from the listener or the `dialler`. `pairing` and
`membership` decide who is a peer.
"""
