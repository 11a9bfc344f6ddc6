"""Everything that is kept: the ledger, keys, the audit log, the vault and memory."""
