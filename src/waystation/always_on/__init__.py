"""For editors, which run no launcher: a daemon that starts at login, and clients that point at it."""
