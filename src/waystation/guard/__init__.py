"""The gates at work in a daemon: joined to the vault, the audit log and stored calibration."""
