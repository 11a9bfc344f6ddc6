"""The tour that `waystation demo` gives, and the scripted provider that stands in for a model."""
