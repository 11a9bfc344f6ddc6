"""Real parts for the tests to share: a daemon in a subprocess, and a strict scripted provider."""
